package report

import (
	_ "embed"
	"html/template"
	"io"
	"strconv"
	"sync"

	"github.com/onesort/onesort/internal/table"
)

var (
	//go:embed page.html.tmpl
	pageTemplate string
	//go:embed chart.svg.tmpl
	chartTemplate string
)

var templates = sync.OnceValue(func() *template.Template {
	funcs := template.FuncMap{
		"px":        func(x float64) string { return strconv.FormatFloat(x, 'f', 1, 64) },
		"printable": table.Printable,
	}
	return template.Must(template.New("page").Funcs(funcs).Parse(pageTemplate + chartTemplate))
})

// WriteHTML writes the report as one page that loads nothing and runs nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	return templates().Execute(w, struct {
		Title    string
		Sections []section
	}{title, r.sections})
}
