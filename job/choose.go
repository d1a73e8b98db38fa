package job

import (
	"fmt"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/engines/external"
	"github.com/onesort/onesort/engines/inmem"
	"github.com/onesort/onesort/engines/parallel"
)

// Engines returns the built-in engines.
func Engines() []engines.Engine {
	return []engines.Engine{inmem.Engine{}, external.Engine{}, parallel.Engine{}}
}

// EngineNamed returns the built-in engine of that name, or nil for "auto".
func EngineNamed(name string) (engines.Engine, error) {
	for _, engine := range Engines() {
		if engine.Name() == name {
			return engine, nil
		}
	}
	if name == "auto" {
		return nil, nil
	}
	return nil, fmt.Errorf("no engine is named %q: want auto, inmem, external or parallel", name)
}

// smallInput is the size up to which starting workers costs more than it saves.
const smallInput = 128 * kib

// choose returns the engine for an input, whose size is zero if not estimated.
func (j Job) choose(in *Input, size engines.Size) engines.Engine {
	switch {
	case j.Engine != nil:
		return j.Engine
	case in.textSize() < 0:
		return external.Engine{}
	case in.textSize() <= smallInput:
		return inmem.Engine{}
	case parallel.Engine{}.Estimate(size, j.sizedOptions(in.budget, size)).Memory <= in.budget.engine:
		return parallel.Engine{}
	}
	return external.Engine{}
}
