package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The files in testdata are the two policies of the first release, byte for byte.
func TestPolicyVersion1(t *testing.T) {
	policy, err := ReadPolicy("testdata/policy-v1.toml")
	if err != nil {
		t.Fatal(err)
	}
	other := steady("Other", 1, "ns/op 2 allocs/op")
	for _, c := range []struct {
		name, unit    string
		before, after float64
		want          Verdict
	}{
		{"Sort/engine=external-2", "ns/op", 100, 110, Pass},
		{"Sort/engine=external-2", "ns/op", 100, 120, Regression},
		{"Sort/engine=external-2", "B/op", 100, 110, Regression},
		{"Sort/engine=inmem-2", "ns/op", 100, 110, Regression},
		{"Cache", "hit-ratio", 0.9, 0.8, Regression},
		{"Cache", "goroutines", 1, 50, Pass},
		{"BubbleSort", "ns/op", 100, 110, Regression}, // retired, but still here
	} {
		expect(t, compare(other+steady(c.name, c.before, c.unit), other+steady(c.name, c.after, c.unit), policy), c.want, "")
	}
	expect(t, compare(other+lines("A", 4, 1000, 0, "allocs/op"), other+lines("A", 4, 1001, 0, "allocs/op"), policy), Regression, "over 0%")
	expect(t, compare(other+steady("BubbleSort", 1, "ns/op"), other, policy), Pass, "1 retired")
	expect(t, compare(steady("A", 1, "goroutines"), steady("A", 1, "goroutines"), policy), Undecided, "0 compared")

	if policy, err = ReadPolicy("testdata/workflow-v1.toml"); err != nil {
		t.Fatal(err)
	}
	expect(t, compare(other+steady("A", 9, "rows/s"), other+steady("A", 1, "rows/s"), policy), Pass, "2 passed")
}

func TestARenamedBenchmarkIsComparedWithItsOldSelf(t *testing.T) {
	policy, err := readPolicy(t, "[[rule]]\nmatch = '.name:Old'\nrenamed = 'New'")
	if err != nil {
		t.Fatal(err)
	}
	before := steady("Old/n=1-2", 100, "ns/op")
	expect(t, compare(before, steady("New/n=1-2", 100, "ns/op"), policy), Pass, "PASS: 1 passed\n")
	expect(t, compare(before, steady("New/n=1-2", 200, "ns/op"), policy), Regression, "+100.0%")
	expect(t, compare(before, steady("New/n=2-2", 100, "ns/op"), policy), Undecided, "gone")
	expect(t, compare(before, steady("Other/n=1-2", 100, "ns/op"), policy), Undecided, "gone")
}

func readPolicy(t *testing.T, text string) (Policy, error) {
	path := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadPolicy(path)
}

func TestLaterRulesOverride(t *testing.T) {
	policy, err := readPolicy(t, "\ufeff[[rule]]\r\nmatch = '*'\r\nignore = true\r\nthreshold = '50%'\r\n"+
		"[[rule]]\nmatch = '.unit:ns/op'\nignore = false\n")
	if err != nil {
		t.Fatal(err)
	}
	before, after := steady("A", 1, "ns/op")+steady("A", 1, "B/op"), steady("A", 1.2, "ns/op")+steady("A", 9, "B/op")
	expect(t, compare(before, after, policy), Pass, "1 passed")
}

func TestAThresholdOnAUnitThatWasNotMeasured(t *testing.T) {
	timed, both := steady("A", 1, "ns/op"), steady("A", 1, "ns/op 2 allocs/op")
	other := steady("B", 1, "ns/op 2 allocs/op")
	for _, c := range []struct {
		match, before, after string
		want                 Verdict
		mention              string
	}{
		{".unit:allocs/op", timed, timed, Undecided, "rule 1 sets a threshold on allocs/op, which was not measured"},
		{".unit:allocs/op", timed, both, Undecided, "not measured"},
		{".unit:allocs/op", both, both, Pass, ""},
		{`.unit:"allocs/op"`, timed, timed, Undecided, "not measured"},
		{".unit:/^allocs/", timed, timed, Undecided, "not measured"},
		{".unit:(ns/op OR allocs/op)", timed, timed, Undecided, "on allocs/op"},
		{".unit:(sec/op OR B/s)", timed, timed, Pass, ""},
		{"-.unit:allocs/op", timed, timed, Pass, ""},
		{".name:A .unit:allocs/op", timed + other, timed + other, Undecided, "not measured"},
		{".name:C .unit:allocs/op", both, both, Pass, "rule 1 matches nothing"},
	} {
		policy, err := readPolicy(t, "[[rule]]\nthreshold = '10%'\nmatch = '"+c.match+"'")
		if err != nil {
			t.Fatal(err)
		}
		t.Run(c.match, func(t *testing.T) { expect(t, compare(c.before, c.after, policy), c.want, c.mention) })
	}
}

func TestBadPolicies(t *testing.T) {
	for text, want := range map[string]string{
		"version = 2":                          "version 2",
		"threshold = 0.05":                     "not a percentage",
		"threshold = '-5%'":                    "not a percentage",
		"threshold = 'NaN%'":                   "not a percentage",
		"[[rule]]\nmatch = '*'\nretire = true": `unknown key "rule.retire"`,
		"[[rule]]\nignore = true":              "rule 1: match is missing",
		"[[rule]]\nmatch = 'Sort'":             "rule 1: syntax error",
		"[[rule]]\nmatch = '*'\nbetter = 'up'": `"lower" or "higher"`,
	} {
		if _, err := readPolicy(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestShippedPoliciesAreValid(t *testing.T) {
	for _, path := range []string{"../../examples/gate/policy.toml", "../../.github/gate.toml"} {
		if _, err := ReadPolicy(path); err != nil {
			t.Error(err)
		}
	}
}
