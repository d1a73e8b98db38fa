package cli

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/cli/internal/report"
)

func init() { commands = append(commands, reportCommand) }

func reportCommand() *cobra.Command {
	var conformed, output, dir string
	cmd := &cobra.Command{
		Use:   "report RESULTS...",
		Short: "Turn results into Markdown, SVG charts or one HTML page",
		Long: `Turn the results of "onesort bench" into Markdown, SVG charts or one HTML page.

The report is on the latest of the runs. With several, it also shows their trend.`,
		Example: `  onesort report results.txt
  onesort report march.txt april.txt -o trend.html
  onesort report results.txt --conformance conformance.json --output-dir site`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := report.Load(args, conformed)
			switch {
			case err != nil:
				return err
			case dir != "":
				return r.WriteDir(dir)
			case output == "":
				return r.WriteMarkdown(cmd.OutOrStdout())
			}
			formats := map[string]func(io.Writer) error{".md": r.WriteMarkdown, ".html": r.WriteHTML, ".svg": r.WriteHeadline}
			write := formats[strings.ToLower(filepath.Ext(output))]
			if write == nil {
				return errors.New("--output must end in .md, .html or .svg")
			}
			return report.WriteFile(output, write)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&conformed, "conformance", "", "add the table in `FILE`, from \"onesort conform --json\"")
	flags.StringVarP(&output, "output", "o", "", "write `FILE`.md, FILE.html, or the headline chart as FILE.svg")
	flags.StringVar(&dir, "output-dir", "", "write README.md, index.html and every chart into `DIR`")
	cmd.MarkFlagsMutuallyExclusive("output", "output-dir")
	return cmd
}
