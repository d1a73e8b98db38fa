package cli

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
)

// allEngines are the built-in engines, and then those given to [Main].
var allEngines = job.Engines()

func addEngines(extra []engines.Engine) error {
	for _, engine := range extra {
		// A name goes into flags and the names of benchmarks.
		if name := engine.Name(); name == "auto" || engineNamed(name) != nil || !regexp.MustCompile(`^\pL[\pL\d_.-]*$`).MatchString(name) {
			return fmt.Errorf("an engine is named %q: it needs one word that no other engine has", name)
		}
		allEngines = append(allEngines, engine)
	}
	return nil
}

func engineNames() (names []string) {
	for _, engine := range allEngines {
		names = append(names, engine.Name())
	}
	return names
}

// engineNamed returns nil if no engine has that name.
func engineNamed(name string) engines.Engine {
	if i := slices.Index(engineNames(), name); i >= 0 {
		return allEngines[i]
	}
	return nil
}
