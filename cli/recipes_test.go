//go:build unix

package cli

import (
	"encoding/csv"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/peers"
)

// The steps of docs/recipes.md: a command with its output, the SQL for the last
// file written, and a row of the table of GNU sort's flags.
var recipeSteps = regexp.MustCompile(`(?m)^    \$ (.*)\n((?:    [^$].*\n)*)` + "|^```sql\n([^`]*)```" + "|^\\| `(-.*)` \\| `(.*)` \\|")

func TestRecipes(t *testing.T) {
	page, err := os.ReadFile("../docs/recipes.md")
	s := shell{t, "auto"}
	s.must(err)
	t.Chdir(t.TempDir())
	var last string
	var queries, flags int
	for _, step := range recipeSteps.FindAllStringSubmatch(string(page), -1) {
		switch command, shown, sql, theirs, ours := step[1], step[2], step[3], step[4], step[5]; {
		case command != "":
			if got, want := s.succeeds(command), strings.ReplaceAll("\n"+shown, "\n    ", "\n")[1:]; got != want {
				t.Errorf("%s prints\n%sand the page shows\n%s", command, got, want)
			}
			if strings.HasPrefix(command, "onesort sort") {
				last = command
				s.keepsOutputOnFailure(command)
			}
		case sql != "":
			queries++
			t.Run(outputOf(last), func(t *testing.T) { shell{T: t}.equalsDuckDB(outputOf(last), sql) })
		default:
			flags++
			want := s.succeeds("LC_ALL=C sort -s < goods.tsv " + strings.ReplaceAll(theirs, `\|`, "|"))
			if got := s.succeeds("onesort sort goods.tsv " + ours); got != want || got == "" {
				t.Errorf("%s gives other rows than sort %s", ours, theirs)
			}
		}
	}
	if queries != strings.Count(string(page), "```sql") || queries == 0 || flags == 0 {
		t.Errorf("found only %d queries and %d rows of flags", queries, flags)
	}
}

func outputOf(command string) string { return command[strings.LastIndex(command, " ")+1:] }

// keepsOutputOnFailure runs command again with one more input: a copy of its
// first that is compressed and cut short.
func (s shell) keepsOutputOnFailure(command string) {
	s.Helper()
	input := regexp.MustCompile(`logs/\S*|\S+\.csv`).FindString(command)
	if strings.HasPrefix(input, "logs/") {
		input = "logs/monday.csv"
	}
	before := s.succeeds("gzip < " + input + " | head -c 20000 > cut.csv.gz; cat " + outputOf(command))
	s.fails(command+" cut.csv.gz", "cut short")
	if s.succeeds("cat "+outputOf(command)) != before {
		s.Errorf("%s changes its output when it fails", command)
	}
}

// equalsDuckDB compares fields, as the two may quote them and end decimals differently.
func (s shell) equalsDuckDB(file, sql string) {
	duckdb, _ := peers.Named("duckdb")
	if _, err := duckdb.Version(s.Context()); err != nil && !strings.Contains(os.Getenv("ONESORT_TEST_PEERS"), "duckdb") {
		s.Skip(err)
	}
	cmd := exec.CommandContext(s.Context(), "sh", "-c", `"$PROGRAM" -no-init -bail -csv -c "$0" 2>&1`, sql)
	cmd.Env = append(os.Environ(), duckdb.Env...)
	theirs, err := cmd.Output()
	if err != nil {
		s.Fatalf("%v\n%s", err, theirs)
	}
	zeros := regexp.MustCompile(`(?m)(?:\.0+|(\.\d*?)0+)(,|\r?$)`)
	fields := func(text string) [][]string {
		records, err := csv.NewReader(strings.NewReader(zeros.ReplaceAllString(text, "$1$2"))).ReadAll()
		s.must(err)
		return records
	}
	if diff := cmp.Diff(fields(string(theirs)), fields(s.succeeds("cat "+file))); diff != "" {
		s.Errorf("(-DuckDB +onesort):\n%.1000s", diff)
	}
}
