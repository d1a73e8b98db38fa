package rows

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/engines"
)

// mostColumns bounds the memory that a sampled row can claim. It is a spreadsheet's limit.
const mostColumns = 16384

// names returns a line's fields as column names, without empty ones at the end.
func (d Dialect) names(line []byte) []string {
	var names []string
	for s := d.scan(line); s.next() && s.count <= mostColumns; {
		names = append(names, string(bare(s.text(line))))
	}
	for len(names) > 0 && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// findColumns sets f.Key and f.Value. If either is given by name, it returns
// the place in sample of the header that has the name; otherwise -1.
func (f *Form) findColumns(sample []row) (header int, err error) {
	if !f.Options.namesColumn() {
		return -1, f.setColumns(nil)
	}
	for i, r := range sample[:min(len(sample), mostTitles+1)] {
		if f.setColumns(f.names(r.text)) != nil {
			continue
		}
		// With text keys any row may be a record, so none passes for a title.
		if i > 0 && (f.Options.KeyType == engines.Text || slices.ContainsFunc(sample[:i], f.isRecord)) {
			return -1, fmt.Errorf("%s:%d: the header has rows above it; pass over them with --skip %d", f.Name, r.number, r.number-1)
		}
		return i, nil
	}

	// The widest row at the top is the likeliest header.
	likeliest := slices.MaxFunc(sample[:min(len(sample), mostTitles+1)], func(a, b row) int {
		return len(f.names(a.text)) - len(f.names(b.text))
	})
	names := f.names(likeliest.text)
	return -1, fmt.Errorf("%s:%d: %w; the columns are %s", f.Name, likeliest.number, f.setColumns(names), listColumns(names))
}

func (f *Form) setColumns(names []string) (err error) {
	if f.Key, err = columnIndex("--key", f.Options.Key, names, 1); err != nil {
		return err
	}
	firstOther := 0
	if f.Key == 0 {
		firstOther = 1
	}
	f.Value, err = columnIndex("--value", f.Options.Value, names, firstOther)
	return err
}

func columnIndex(flag, given string, names []string, byDefault int) (int, error) {
	if given == "" {
		return byDefault, nil
	}
	if n, err := strconv.Atoi(given); err == nil {
		return n - 1, nil
	}
	i := indexFold(names, strings.TrimSpace(given))
	switch {
	case i < 0:
		return 0, fmt.Errorf("%s: no column is named %q", flag, given)
	case indexFold(names[i+1:], names[i]) >= 0:
		return 0, fmt.Errorf("%s: two columns are named %q, so give a number", flag, given)
	}
	return i, nil
}

// checkDefaults refuses columns that the user did not choose and that may be
// the wrong ones. top is the header, or else the first row.
func (f *Form) checkDefaults(top row, body []row) error {
	if f.Header == nil && f.Stray == nil && f.Separator == tab {
		return nil // Hadoop's own input
	}
	names := f.names(top.text)
	doubt := f.doubt(names, body)
	if doubt == "" {
		return nil
	}
	return fmt.Errorf("%s:%d: %s; say which columns to use with --key and --value: %s",
		f.Name, top.number, doubt, listColumns(names))
}

// doubt returns the reason to distrust the default columns, or "".
func (f *Form) doubt(names []string, body []row) string {
	countAt := slices.IndexFunc(names, func(name string) bool { return namesCount([]byte(name)) })
	hasHeader := f.Header != nil
	unnamedFirst := hasHeader && len(names) > 0 && names[0] == ""
	defaultValue := f.Options.Value == "" && f.Options.Values.needsColumn()
	switch {
	case unnamedFirst && (f.Options.Key == "" || defaultValue && f.Value == 0 && len(names) > 2):
		return "the first column has no name, like an index"
	case f.Options.Key != "":
		return ""
	case hasHeader && countAt == 0:
		return "the count is in the first column, not the second"
	case f.Stray != nil && countAt >= 0 && countAt != f.Key && f.holdsNumbers(body[1:], countAt):
		return "the count is not in the second column"
	case !hasHeader && f.Separator == tab:
		return ""
	case hasHeader && f.shifted(len(names), body):
		return "the rows have a column more than the header, like an index"
	case hasHeader && len(names) > 1 && namesCount([]byte(names[1])):
		return ""
	case f.Width != 2 && f.filledColumns(body) > 2:
		return "there are more than two columns"
	}
	return ""
}

// shifted says whether every row has a number just past the header's last
// name, as when R writes row names.
func (f *Form) shifted(named int, body []row) bool {
	return !slices.ContainsFunc(body, func(r row) bool { return f.width(r.text) != named+1 }) && f.holdsNumbers(body, named)
}

// filledColumns counts the columns in which some row has text, up to three.
func (f *Form) filledColumns(body []row) int {
	var filled []int
	for _, r := range body {
		if f.Width > 0 && f.width(r.text) != f.Width {
			continue // a bad row, which is reported in its turn
		}
		for s := f.scan(r.text); s.next() && len(filled) < 3; {
			if !isSpace(r.text[s.start:s.end]) && !slices.Contains(filled, s.count) {
				filled = append(filled, s.count)
			}
		}
	}
	return len(filled)
}

func listColumns(names []string) string {
	const mostListed = 20
	var list []string
	for i, name := range names[:min(len(names), mostListed)] {
		list = append(list, fmt.Sprintf("%d %s", i+1, Show([]byte(name))))
	}
	if len(names) > mostListed {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}
