// Package decimal reads the whole numbers that flags take. The flag packages'
// own would read 010 as eight.
package decimal

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

// A Number is a type that can hold a count.
type Number interface{ int | int64 | uint64 }

var exponents = map[string]string{"k": "e3", "m": "e6", "g": "e9"}

// Parse reads a count in decimal, such as "20000000", "20M" or "2.5k".
func Parse[T Number](text string) (T, error) {
	errForm := errors.New("want a whole number such as 100, 500k or 20M")
	match := regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?)([kmg]?)$`).FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return 0, errForm
	}
	exact, ok := new(big.Rat).SetString(match[1] + exponents[match[2]])
	if !ok || !exact.IsInt() {
		return 0, errForm
	}
	n := exact.Num().Uint64()
	if !exact.Num().IsUint64() || T(n) < 0 || uint64(T(n)) != n {
		return 0, errors.New("the number is out of range")
	}
	return T(n), nil
}

// Flag returns a flag that sets target, which starts as usual.
func Flag[T Number](target *T, usual T) pflag.Value {
	*target = usual
	return flag[T]{target}
}

type flag[T Number] struct{ target *T }

func (f flag[T]) Set(text string) (err error) {
	*f.target, err = Parse[T](text)
	return err
}

func (f flag[T]) String() string { return fmt.Sprint(*f.target) }
func (flag[T]) Type() string     { return "N" }
