package fast

import (
	"testing"

	"github.com/onesort/onesort/conformance"
)

func TestConformance(t *testing.T) {
	if testing.Short() {
		t.Skip("the whole suite is slow under the race detector")
	}
	conformance.Test(t, Engine{})
}
