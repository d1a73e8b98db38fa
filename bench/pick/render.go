package pick

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// WriteJSON writes the advice for a program to read.
func (a *Advice) WriteJSON(w io.Writer) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", " ")
	enc.SetEscapeHTML(false)
	return enc.Encode(a)
}

// WriteText writes a table of the engines, the reason and the command.
func (a *Advice) WriteText(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "About %s rows, within %s of memory\n\n", humanize.Comma(a.Rows), bytesText(a.MemoryCap))
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "engine\ttime\tpeak memory\ttemp space\tfits")
	for _, c := range a.Candidates {
		took, fits := secondsText(c.Seconds), "yes"
		if !c.Fits {
			took, fits = "-", "no: "+c.Obstacle
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", c.Engine, took, bytesText(c.PeakBytes), bytesText(c.TempBytes), fits)
	}
	_ = table.Flush() // a Builder cannot fail
	fmt.Fprintf(&out, "\n%s\n", a.Reason)
	for _, note := range a.Notes {
		fmt.Fprintf(&out, "Note: %s.\n", note)
	}
	if a.Command != "" {
		fmt.Fprintf(&out, "\n    %s\n", a.Command)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func bytesText(n int64) string { return humanize.IBytes(uint64(n)) }

func secondsText(seconds float64) string {
	switch {
	case seconds < 1:
		return fmt.Sprintf("%.0f ms", 1000*seconds)
	case seconds < 120:
		return fmt.Sprintf("%.1f s", seconds)
	}
	return fmt.Sprintf("%.0f min", seconds/60)
}
