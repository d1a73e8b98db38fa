package conformance

import (
	"fmt"
	"strconv"
	"strings"
)

// escape writes any bytes as readable lines. Tabs and line feeds stand for
// themselves, other unprintable bytes are escaped as in a Go string, and a
// backslash at the end of a line takes its line feed away.
func escape(data string) string {
	var b strings.Builder
	for line := range strings.Lines(data) {
		line, ended := strings.CutSuffix(line, "\n")
		fields := strings.Split(line, "\t")
		for i, field := range fields {
			quoted := strconv.Quote(field)
			fields[i] = strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
		}
		b.WriteString(strings.Join(fields, "\t"))
		if !ended {
			b.WriteByte('\\')
		}
		b.WriteByte('\n')
	}
	return b.String()
}

// unescape undoes escape.
func unescape(text string) (string, error) {
	var data []byte
	for text != "" {
		if rest, ok := strings.CutPrefix(text, "\\\n"); ok {
			text = rest
			continue
		}
		r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
		switch {
		case err != nil:
			return "", fmt.Errorf("bad escape at %.8q", text)
		case multibyte:
			data = append(data, string(r)...)
		default:
			data = append(data, byte(r))
		}
		text = rest
	}
	return string(data), nil
}
