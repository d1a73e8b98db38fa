package conformance

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/onesort/onesort/engines"
)

// T is the part of *testing.T that [Test] uses. It is spelled out so that
// programs which import this package do not link package testing.
type T[Self any] interface {
	Context() context.Context
	Error(args ...any)
	Fatal(args ...any)
	Name() string
	Run(name string, f func(Self)) bool
	TempDir() string
}

// Test runs every case on an engine, each as a subtest of t:
//
//	func TestConformance(t *testing.T) { conformance.Test(t, myEngine{}) }
func Test[Self T[Self]](t Self, engine engines.Engine) {
	entries, err := Suite{}.entries()
	if err != nil {
		t.Fatal(err)
	}
	r := runner{Target: Target{Engine: engine}, dir: t.TempDir(), timeout: DefaultTimeout}
	firstOfKind := map[string]string{}
	for _, e := range entries {
		t.Run(e.Name, func(t Self) {
			fault, err := r.fault(t.Context(), e, e.job.generated)
			if err != nil {
				t.Fatal(err)
			}
			if fault == nil {
				return
			}
			if first := firstOfKind[fault.kind()]; first != "" {
				t.Error(fmt.Sprintf("%s: the same kind of fault as in %s; run this case alone to see it", fault.Property, first))
				return
			}
			if firstOfKind[fault.kind()] = e.Name; len(firstOfKind) <= mostKinds {
				if err := r.explain(t.Context(), e.job, fault); err != nil {
					t.Error(err)
				}
			}
			fault.Rerun = fmt.Sprintf("go test -run '^%s$'", strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^"))
			t.Error(e.Why + "\n" + fault.String())
		})
	}
}
