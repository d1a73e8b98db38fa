package job

import (
	"cmp"
	"strings"

	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/layout"
)

// spec returns the options of the stages that read rows and make records.
func (j Job) spec() layout.Spec {
	return layout.Spec{
		Keys: j.KeyList(), Per: j.Per, Type: j.DefaultType(), Value: j.Value, Columns: j.Columns,
		Reverse: j.Reverse, KeepLine: j.KeepLine, Rank: j.Rank, Merge: j.Merge,
		Reduce: j.reducerName(), Mapped: j.Map != nil, Hashed: j.hashed(),
		Missing: j.missingValue().text(), Thousands: j.Thousands, DateOrder: j.DateOrder,
		OutputFormat: cmp.Or(j.OutputFormat, formatOf(j.Output)), OutputSeparator: j.OutputSeparator,
		Form:   form.Options{Separator: j.Separator, Quotes: j.Quotes, Header: j.Header, Skip: j.Skip},
		Notice: j.Notice, Printer: j.printer(),
	}
}

// formatOf returns the output format that a file's name asks for.
func formatOf(name string) string {
	if name = strings.ToLower(name); strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst"), ".csv") {
		return layout.CSV
	}
	return layout.TSV
}

func init() {
	layout.Of = func(input any) *layout.Layout { return input.(*Input).layout }
}
