package job

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/units"
)

// A value reads and writes one field of a job as text.
type value struct {
	get        func() []string // nil for the field's default
	set        func(text string) error
	choices    []string
	isSwitch   bool
	repeatable bool
}

// A syntax is how values of one type are spelled.
type syntax[T any] struct {
	parse    func(string) (T, error)
	format   func(T) string
	isSwitch bool
}

// field is a value whose default is its type's zero.
func field[T comparable](p *T, s syntax[T]) value {
	return value{
		get: func() []string {
			if *p == *new(T) {
				return nil
			}
			return []string{s.format(*p)}
		},
		set: func(text string) error {
			v, err := s.parse(text)
			if err == nil {
				*p = v
			}
			return err
		},
		isSwitch: s.isSwitch,
	}
}

// optional is a value whose zero differs from leaving it out.
func optional[T any](p **T, s syntax[T]) value {
	return field(p, syntax[*T]{
		func(text string) (*T, error) { v, err := s.parse(text); return &v, err },
		func(v *T) string { return s.format(*v) },
		s.isSwitch,
	})
}

func text(p *string) value {
	return field(p, syntax[string]{parse: func(s string) (string, error) { return s, nil }, format: same})
}

func toggle(p *bool) value { return field(p, truth) }

// choice is a value whose names, split at "|", stand for values.
func choice[T comparable](p *T, names string, values ...T) value {
	choices := strings.Split(names, "|")
	v := field(p, syntax[T]{
		parse: func(name string) (T, error) {
			if i := slices.Index(choices, name); i >= 0 {
				return values[i], nil
			}
			return *p, fmt.Errorf("want one of %s", strings.Join(choices, ", "))
		},
		format: func(v T) string {
			if i := slices.Index(values, v); i >= 0 {
				return choices[i]
			}
			return custom
		},
	})
	v.choices = choices
	return v
}

// custom stands for a value that no flag can give, such as a user's reducer.
const custom = "custom"

// word is a choice whose field holds the name itself.
func word(p *string, names string) value { return choice(p, names, strings.Split(names, "|")...) }

// list is a value of several names, written as one CSV row.
func list(p *[]string) value {
	return value{
		get: func() []string {
			if len(*p) == 0 {
				return nil
			}
			var row strings.Builder
			_ = csv.NewWriter(&row).WriteAll([][]string{*p}) // a Builder cannot fail
			return []string{strings.TrimSuffix(row.String(), "\n")}
		},
		set: func(text string) error {
			rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
			if err != nil || len(rows) != 1 {
				return errors.New("want columns with commas between them, such as goods_id,price")
			}
			*p = rows[0]
			return nil
		},
	}
}

// text returns the value's only word, or "" for the field's default.
func (v value) text() string { return strings.Join(v.get(), "") }

func (j *Job) reducerValue() value {
	return choice(&j.Reduce, "all|count|sum|unique", nil, Count, Sum, Unique)
}

func (j *Job) missingValue() value {
	return choice(&j.Missing, "error|skip|zero|first|last", MissingError, MissingSkip, MissingZero, MissingFirst, MissingLast)
}

func (j *Job) keysValue() value {
	return value{repeatable: true, get: func() []string { return j.KeyList() }, set: func(key string) error {
		if key == "" {
			return errors.New("want a column's number or name")
		}
		if j.Key, j.Keys = "", append(j.KeyList(), key); len(j.Keys) == 1 {
			j.Key, j.Keys = key, nil
		}
		return nil
	}}
}

func (j *Job) typeValue() value {
	name := j.DefaultType()
	v := word(&name, strings.Join(keys.TypeNames(), "|"))
	set := v.set
	v.set = func(text string) error {
		err := set(text)
		if j.Type, j.KeyType = name, engines.Int; name == "text" {
			j.Type, j.KeyType = "", engines.Text
		}
		return err
	}
	return v
}

var (
	size  = syntax[int64]{parse: units.ParseSize, format: units.FormatSize}
	truth = syntax[bool]{isSwitch: true, format: strconv.FormatBool, parse: func(text string) (bool, error) {
		b, err := strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			return false, errors.New("want true or false")
		}
		return b, nil
	}}
	codec = syntax[string]{format: same, parse: func(class string) (string, error) {
		if codecSuffixes[strings.TrimPrefix(class, codecPackage)] == "" {
			return "", fmt.Errorf("want one of %s", strings.Join(slices.Sorted(maps.Keys(codecSuffixes)), ", "))
		}
		return class, nil
	}}
	separator = syntax[string]{format: same, parse: func(text string) (string, error) {
		if text == "" || strings.ContainsAny(text, "\r\n") {
			return "", errors.New("want one or more characters, with no line end")
		}
		return text, nil
	}}
)

func same(text string) string { return text }

func count[T int | int64](least, most T) syntax[T] {
	return syntax[T]{format: func(n T) string { return fmt.Sprint(n) }, parse: func(text string) (T, error) {
		n, err := decimal.Parse[T](text)
		if most <= math.MaxInt32 && (err != nil || n < least || n > most) {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return n, err
	}}
}

// fraction reads one of Hadoop's "percent" settings, which are fractions.
func fraction(zeroAllowed bool) syntax[float64] {
	return syntax[float64]{format: func(f float64) string { return fmt.Sprint(f) }, parse: func(text string) (float64, error) {
		f, err := strconv.ParseFloat(text, 64)
		switch {
		case err == nil && f > 0 && f <= 1:
			return f, nil
		case err == nil && f == 0 && zeroAllowed:
			return math.SmallestNonzeroFloat64, nil // zero itself leaves the choice to the engine
		case zeroAllowed:
			return 0, errors.New("want a fraction from 0 to 1, such as 0.70")
		}
		return 0, errors.New("want a fraction above 0 and up to 1, such as 0.80")
	}}
}
