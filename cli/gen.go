package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/onesort/onesort/gen"
	"github.com/onesort/onesort/internal/decimal"
	"github.com/onesort/onesort/job/storage"
)

func init() { commands = append(commands, genCommand) }

func genCommand() *cobra.Command {
	var (
		spec   gen.Spec
		output string
	)
	cmd := &cobra.Command{
		Use:   "gen",
		Short: "Write a reproducible goods-visit data set",
		Example: `  onesort gen --rows 20M --shape zipf --seed 1 -o visits.tsv
  onesort gen --rows 1000 --from 5M    # a stretch from the middle of it`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output == "" {
				return spec.Write(cmd.Context(), cmd.OutOrStdout())
			}
			file, err := storage.Mounts{}.Create(cmd.Context(), output, storage.WriteOptions{})
			if err != nil {
				return err
			}
			defer file.Abort()
			if err := spec.Write(cmd.Context(), file); err != nil {
				return err
			}
			return file.Commit()
		},
	}
	var shapes strings.Builder
	var completions []cobra.Completion
	for _, shape := range gen.Shapes() {
		fmt.Fprintf(&shapes, "\n  %-14s %s", shape.Name, shape.About)
		completions = append(completions, cobra.CompletionWithDesc(shape.Name, shape.About))
	}
	cmd.Long = "Write a goods-visit data set. A shape and a seed give the same bytes on every machine.\n\nShapes:" + shapes.String()

	flags := cmd.Flags()
	flags.StringVar(&spec.Shape, "shape", gen.DefaultShape, "kind of data")
	flags.Var(decimal.Flag(&spec.Rows, 1_000_000), "rows", "rows to write")
	flags.Var(decimal.Flag(&spec.Seed, 1), "seed", "each seed gives different data")
	flags.Var(decimal.Flag(&spec.From, 0), "from", "number of the first row, from 0")
	flags.StringVarP(&output, "output", "o", "", "write to `FILE` in place of stdout")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("shape", cobra.FixedCompletions(completions, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}
