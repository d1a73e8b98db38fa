package gate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// WriteSamples writes old.txt and new.txt into dir, in Go benchmark format.
// Each line is the value that one layout gave.
func (r *Report) WriteSamples(dir string) (err error) {
	for _, side := range []Side{Old, New} {
		var text []byte
		var pkg string
		for rest := unsettled(r.measures); len(rest) > 0; {
			b := rest[0].Benchmark
			n := slices.IndexFunc(append(rest, new(measure)), func(m *measure) bool { return m.Benchmark != b })
			if b.Package != pkg {
				text, pkg = fmt.Appendf(text, "pkg: %s\n", b.Package), b.Package
			}
			text, rest = appendSamples(text, side, rest[:n]), rest[n:]
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, side.String()+".txt"), text, 0o666))
	}
	return err
}

// appendSamples appends the lines of one benchmark.
func appendSamples(text []byte, side Side, measures []*measure) []byte {
	for i := range measures[0].weights {
		text = fmt.Appendf(text, "Benchmark%s\t1", measures[0].Name)
		for _, m := range measures {
			value, unit := [][]float64{m.before, m.after}[side][i], m.unit
			if unit == timeUnit {
				value, unit = value*1e9, "ns/op"
			}
			text = fmt.Appendf(text, "\t%.9g %s", value, unit)
		}
		text = append(text, '\n')
	}
	return text
}
