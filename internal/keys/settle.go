package keys

import (
	"fmt"
	"slices"

	"github.com/onesort/onesort/internal/message"
)

// Settle learns from the sampled fields of a column how its numbers or times
// are written. If c has no type, it finds the first that fits them all.
func (c *Column) Settle(sample [][]byte) error {
	sample = slices.DeleteFunc(slices.Clone(sample), IsMissing)
	if c.Type == Text {
		return nil
	}
	c.Words = !slices.ContainsFunc(sample, func(field []byte) bool { return c.meantType(field) != nil })
	t := typeNamed(c.Type)
	if t == nil {
		var err error
		if t, err = c.findType(sample); err != nil {
			return err
		}
		c.Type, c.Found = t.name, true
	}
	if t.learn != nil {
		t.learn(c, sample)
	}
	return nil
}

// trial returns a column like c that has learned from a sample as type t.
func (c *Column) trial(t *keyType, sample [][]byte) *Column {
	trial := &Column{Key: c.Key, Role: c.Role, Options: c.Options}
	if t.learn != nil {
		t.learn(trial, sample)
	}
	return trial
}

func (c *Column) findType(sample [][]byte) (*keyType, error) {
	switch {
	case len(sample) == 0:
		return nil, c.askForType("every sampled value is missing")
	case c.Words:
		return &textType, nil
	}
	var closest fit
	for _, t := range types[:len(types)-1] {
		f := c.trial(t, sample).fit(t, sample)
		if f.misfit == nil {
			return t, nil
		}
		// On a tie, an earlier type stays only if it reads all that was meant for it.
		if f.meant > closest.meant || f.meant == closest.meant && closest.fitting < closest.meant {
			closest = f
		}
	}
	t := closest.keyType
	if closest.meant < len(sample) {
		var hint string
		if _, _, number := cutUnit(closest.misfit); t != &timeType && isDigitsWith(number, groupMarks) {
			hint = " (see --thousands)"
		}
		return nil, c.askForType("the sampled values are mixed: %s is %s, but %s is not"+hint,
			message.Show(closest.example), t.noun, message.Show(closest.misfit))
	}
	cause := closest.column.explain(t, closest.misfit, closest.problem)
	if closest.problem == tooManyDigits { // which may be an id
		return nil, c.askForType("%s", cause)
	}
	return nil, fmt.Errorf("column %q: %s", c.Column, cause)
}

// A fit says how well a type suits a sample.
type fit struct {
	keyType        *keyType
	column         *Column
	fitting, meant int    // fields that have a value, and those that were meant to
	example        []byte // of a field that was meant to
	misfit         []byte // the first field of another kind, or else the first with a problem
	problem        problem
}

func (c *Column) fit(t *keyType, sample [][]byte) fit {
	f := fit{keyType: t, column: c}
	for _, field := range sample {
		_, p := t.encode(c, nil, field)
		if p.meant() {
			if f.meant++; f.example == nil {
				f.example = field
			}
		}
		if p == none {
			f.fitting++
		} else if f.misfit == nil || f.problem.meant() && !p.meant() {
			f.misfit, f.problem = field, p
		}
	}
	return f
}

func (c *Column) askForType(format string, args ...any) error {
	choices := TypeNames()
	for i, name := range choices {
		choices[i] = c.Column + ":" + name
	}
	return c.Printer.Errorf("cannot tell the type of column %q: %s. Give it with "+string(c.Role)+" %s "+
		"(text is ordered by its bytes, so 10 comes before 9; --bad-rows sets aside what does not fit)",
		c.Column, c.Printer.Sprintf(format, args...), orList(choices))
}

// Finding says for the user what the sample decided, or "" if there is nothing
// to say: that a column of whole numbers is of ints is no news.
func (c *Column) Finding() string {
	switch {
	case c.SampleOrder == dayFirst:
		return c.Type + ", with the day before the month"
	case c.SampleOrder == monthFirst:
		return c.Type + ", with the month before the day"
	case c.Found && c.Type != Int:
		return c.Type
	}
	return ""
}
