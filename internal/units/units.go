// Package units reads and writes sizes and counts as flags spell them.
package units

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Sizes in bytes.
const (
	KiB = 1 << 10
	MiB = 1 << 20
)

const sizePrefixes = "KMGT"

// ParseSize reads a number of bytes, such as 64M, 64MiB or 2G, in powers of 1024.
func ParseSize(text string) (int64, error) {
	match := regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) ?(?:([KMGT])I?)?B?$`).FindStringSubmatch(strings.ToUpper(text))
	if match == nil {
		return 0, errors.New("want a size such as 64M, 64MiB or 2G")
	}
	bytes, _ := strconv.ParseFloat(match[1], 64) // too many digits give infinity
	if match[2] != "" {
		bytes = math.Ldexp(bytes, 10*(1+strings.Index(sizePrefixes, match[2])))
	}
	if bytes < 1 || bytes >= 1<<60 {
		return 0, errors.New("the size is out of range")
	}
	return int64(bytes), nil
}

// FormatSize writes a number of bytes exactly, as "64M" or "1000".
func FormatSize(n int64) string { return abbreviate(n, 1024, sizePrefixes) }

// FormatCount writes a count exactly, as "20M", "300k" or "1234".
func FormatCount(n int64) string { return abbreviate(n, 1000, "kMG") }

func abbreviate(n, base int64, prefixes string) string {
	suffix := ""
	for _, prefix := range prefixes {
		if n == 0 || n%base != 0 {
			break
		}
		n, suffix = n/base, string(prefix)
	}
	return strconv.FormatInt(n, 10) + suffix
}
