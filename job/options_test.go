package job_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/peers"
)

// example returns arguments that give the option a value other than its default.
func example(t *testing.T, o job.Option) []string {
	t.Helper()
	values := slices.Concat(o.Choices()[min(len(o.Choices()), 1):], []string{"3", "0.5", "true", "GzipCodec"})
	for _, value := range values {
		arg := o.Name() + "=" + value
		if o.Flag == "" {
			arg = "-D" + o.Settings[0] + "=" + value
		}
		if _, err := job.ParseArgs([]string{arg}); err == nil {
			return []string{arg}
		}
	}
	t.Fatalf("%s takes none of %q", o.Name(), values)
	return nil
}

func parse(t *testing.T, args ...string) job.Job {
	t.Helper()
	j, err := job.ParseArgs(args)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestEveryFieldIsAnOption(t *testing.T) {
	known := strings.Fields("Inputs Stdin Stdout Key KeyType Map Engine Spill Spill.Create Storage Notice Progress")
	for _, o := range new(job.Job).Options() {
		known = append(known, o.Field)
	}
	for prefix, of := range map[string]any{"": job.Job{}, "Spill.": job.Job{}.Spill} {
		for field := range reflect.TypeOf(of).Fields() {
			if field.IsExported() && !slices.Contains(known, prefix+field.Name) {
				t.Errorf("Job.%s%s has no row in the table of options", prefix, field.Name)
			}
		}
	}
}

func TestEveryOptionSurvivesEachForm(t *testing.T) {
	plain, _ := peers.Exec("true").Cmd(job.Job{})
	for i, o := range new(job.Job).Options() {
		j := parse(t, example(t, o)...)
		if j.Options()[i].Values() == nil {
			t.Errorf("%s did not set its field", o.Name())
		}
		if again := parse(t, j.Args()...); !reflect.DeepEqual(again, j) {
			t.Errorf("%s: %q gives another job", o.Name(), j.Args())
		}
		if o.Kind != job.Result {
			continue
		}
		// An outside program is told of it, or is not run.
		if cmd, err := peers.Exec("true").Cmd(j); err == nil && slices.Equal(cmd.Env, plain.Env) {
			t.Errorf("%s is lost on the way to an outside program", o.Name())
		}
		if j.OutputDir, j.Inputs = "out", []string{"in"}; o.Feature != "" && len(peers.Needs(j)) < 2 {
			t.Errorf("%s calls for no feature", o.Name())
		}
	}
}

func TestKeyTypesCallForTheirFeatures(t *testing.T) {
	for name, want := range map[string][]peers.Feature{"int": {}, "text": {peers.TextKeys}, "number": {peers.TypedKeys}, "time": {peers.TypedKeys}} {
		if got := peers.Needs(parse(t, "in", "-o", "out", "--key-type", name)); !slices.Equal(got, want) {
			t.Errorf("%s needs %v, want %v", name, got, want)
		}
	}
}

func TestParseArgs(t *testing.T) {
	for line, want := range map[string]string{
		"--partitioner range -D mapreduce.job.reduces=2": "--partitions=2",
		"-D mapreduce.job.reduces=2 --partitions 2":      "--partitions=2 --partitioner=hash",
		"--memory 64MB -S 65536K":                        "--memory=64M",
		"-k a -k b:desc -rt, --header=false --limit 010": "--key=a --key=b:desc --reverse --limit=10 --separator=, --header=false",
		`--columns a,"b,c" --value 1 --value 1`:          `--value=1 --columns=a,"b,c"`,
	} {
		if diff := cmp.Diff(strings.Fields(want), parse(t, strings.Fields(line)...).Args()); diff != "" {
			t.Errorf("%s:\n%s", line, diff)
		}
	}
	for line, want := range map[string]string{
		"--value 1 --value 3":                       "--value 3 and --value 1 disagree",
		"--key-type text --key-type int":            "disagree",
		"--reduce all --reduce count":               "disagree",
		"-o a -o b":                                 "disagree",
		"--partitions 3 -D mapreduce.job.reduces=2": "disagree",
		"--partitions 1000001":                      "from 1 to 1000000",
		"--workers 4097":                            "from 1 to 4096",
		"--engine inmem":                            "unknown flag",
	} {
		if _, err := job.ParseArgs(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestErrorsNameFieldsInGo(t *testing.T) {
	for want, j := range map[string]job.Job{
		"2 partitions need Job.OutputDir": {Partitions: 2},
		"2 partitions need --output-dir":  parse(t, "--partitions=2"),
		"Job.Partitions: want a whole":    {Partitions: job.MaxPartitions + 1, OutputDir: "out"},
		"Job.Limit: want a whole":         {Limit: new(int64(-1))},
	} {
		if err := j.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
