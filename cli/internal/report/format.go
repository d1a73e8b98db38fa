package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/onesort/onesort/bench/results"
)

// digits writes x to three significant digits, or as a whole number.
func digits(x float64) string {
	if x == 0 {
		return "0"
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", x), 64) // 9.996 gains a digit
	decimals := 2 - int(math.Floor(math.Log10(math.Abs(rounded))))
	return strconv.FormatFloat(x, 'f', min(max(decimals, 0), 4), 64)
}

// scaled writes x with the largest unit that leaves it at 1 or more.
func scaled(x, step float64, units ...string) string {
	for len(units) > 1 && math.Abs(x) >= step-0.5 { // 999.7 ms is 1.00 s
		x, units = x/step, units[1:]
	}
	return digits(x) + units[0]
}

// Seconds writes a time to three digits, in the unit that suits it.
func Seconds(x float64) string {
	if x == 0 {
		return "0 s"
	}
	return scaled(x*1e9, 1000, " ns", " µs", " ms", " s")
}

func formatBytes(x float64) string   { return scaled(x, 1024, " B", " KiB", " MiB", " GiB") }
func formatCount(x float64) string   { return scaled(x, 1000, "", "k", "M", "G") }
func formatTimes(x float64) string   { return digits(x) + "×" }
func formatPercent(x float64) string { return digits(100*x) + "%" }
func formatChange(x float64) string  { return fmt.Sprintf("%+.1f%%", 100*x) }

const dateAndTime = "2006-01-02 15:04 UTC"

func formatDate(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(layout)
}

// round drops the zeros that make a chosen figure, such as a bound or a tick
// on an axis, look like a measured one.
func round(figure string) string {
	end := strings.IndexFunc(figure+" ", func(r rune) bool { return !strings.ContainsRune("+-.0123456789", r) })
	number, unit := figure[:end], figure[end:]
	if strings.Contains(number, ".") {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number + unit
}

// median writes the median of c's values in a unit, or nothing if it has none.
func median(c *results.Case, unit string, format func(float64) string) string {
	s, ok := c.Summary(unit)
	if !ok {
		return ""
	}
	return format(s.Median)
}

// shorten cuts text to fit a chart, where nothing wraps.
func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
