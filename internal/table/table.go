// Package table writes tables as aligned text and as Markdown.
//
// A cell may come from a file or a pull request that anyone wrote. It always
// stays text: it cannot steer a terminal, end its row or become markup.
package table

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Table is rows of text under named columns.
type Table struct {
	Columns []Column
	Rows    []Row
}

// A Column has a name and an alignment.
type Column struct {
	Name  string
	Right bool
}

// A Row has a cell for each column, or else is a heading for the rows below it.
type Row struct {
	Cells   []string
	Heading string
	Class   string // for a style sheet; text and Markdown ignore it
}

// New returns a table with these columns, aligned left.
func New(names ...string) *Table { return new(Table).Left(names...) }

// Left adds columns that are aligned left, as words are.
func (t *Table) Left(names ...string) *Table { return t.addColumns(names, false) }

// Right adds columns that are aligned right, as numbers are.
func (t *Table) Right(names ...string) *Table { return t.addColumns(names, true) }

func (t *Table) addColumns(names []string, right bool) *Table {
	for _, name := range names {
		t.Columns = append(t.Columns, Column{name, right})
	}
	return t
}

// Add adds a row, in which any cells that are left out are empty. The row that
// it returns is valid until the next one is added.
func (t *Table) Add(cells ...string) *Row {
	row := Row{Cells: make([]string, len(t.Columns))}
	copy(row.Cells, cells)
	t.Rows = append(t.Rows, row)
	return &t.Rows[len(t.Rows)-1]
}

// AddHeading adds a heading for the rows that follow.
func (t *Table) AddHeading(text string) { t.Rows = append(t.Rows, Row{Heading: text}) }

// allRows returns the row of column names, and then the others.
func (t *Table) allRows() []Row {
	var names Row
	for _, c := range t.Columns {
		names.Cells = append(names.Cells, c.Name)
	}
	return append([]Row{names}, t.Rows...)
}

// Text returns the table for a terminal. It does not use text/tabwriter, which
// cannot align some columns left and some right, nor keep them across a heading.
func (t *Table) Text() string {
	rows, widths := t.allRows(), make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line := row.Heading
		if row.Cells == nil {
			b.WriteString("\n")
		}
		for i, cell := range row.Cells {
			if t.Columns[i].Right {
				line += fmt.Sprintf("%*s  ", widths[i], cell)
			} else {
				line += fmt.Sprintf("%-*s  ", widths[i], cell)
			}
		}
		b.WriteString(strings.TrimRight(Printable(line), " ") + "\n")
	}
	return b.String()
}

// Markdown returns the table in GitHub's Markdown.
func (t *Table) Markdown() string {
	var b strings.Builder
	for n, row := range t.allRows() {
		cells := make([]string, len(t.Columns))
		if row.Cells == nil {
			cells[0] = "**" + EscapeMarkdown(row.Heading) + "**"
		}
		for i, cell := range row.Cells {
			cells[i] = EscapeMarkdown(cell)
		}
		fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | "))
		if n == 0 {
			b.WriteString(t.rule())
		}
	}
	return b.String()
}

// rule returns the Markdown line under the column names.
func (t *Table) rule() string {
	line := "|"
	for _, c := range t.Columns {
		if c.Right {
			line += "--:|"
		} else {
			line += "---|"
		}
	}
	return line + "\n"
}

// Printable keeps text on one line, and from steering a terminal or breaking XML.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// EscapeMarkdown keeps text on one line, and from becoming markup within it.
func EscapeMarkdown(text string) string {
	var b strings.Builder
	for _, r := range strings.TrimSpace(Printable(text)) {
		if strings.ContainsRune("\\`*_[]<>|&~$#@", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
