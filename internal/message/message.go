// Package message words errors and notices for the person who described the job.
package message

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

// A Printer formats messages that mention options. Formats name them as flags,
// such as "--header=false", and the Printer rewrites those for a Go program,
// which knows them as fields. Only the format is rewritten, so a user's text in
// the arguments stays as it is. A nil Printer keeps the flags.
type Printer func(format string) string

// Sprintf is [fmt.Sprintf] with the options in format renamed.
func (p Printer) Sprintf(format string, args ...any) string {
	return p.Errorf(format, args...).Error()
}

// Errorf is [fmt.Errorf] with the options in format renamed.
func (p Printer) Errorf(format string, args ...any) error {
	if p == nil {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf(p(format), args...)
}

// Show shortens and escapes a user's text for a message.
func Show(text []byte) string {
	const most = 60
	if len(text) <= most {
		return strconv.Quote(string(text))
	}
	end := most
	for end > most-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end])) + "..."
}
