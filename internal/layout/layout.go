package layout

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/form"
	"github.com/onesort/onesort/internal/keys"
	"github.com/onesort/onesort/internal/rows"
)

// A Layout is a [Spec] and what a job's files have shown of its columns. What
// it says of records is final once Builder has seen a file that has some. It is
// safe for concurrent use.
type Layout struct {
	spec   Spec
	format rowFormat
	plan   atomic.Pointer[plan]

	mu          sync.Mutex
	state       State
	earlier     *file // the first with a header, or else the first with a row
	saidLeftOut bool
}

// State is what the first files settle for the whole job. It survives encoding/json.
type State struct {
	Opened bool // BOM is final
	BOM    bool

	Named    bool // each key's column and direction are final, and so is HasValue
	HasValue bool

	Typed bool // Keys and Sum are final
	Keys  []keys.Column
	Sum   keys.Column

	Header []byte // of the output, without its line end
}

// New returns the layout of a valid spec.
func New(spec Spec) *Layout { return Resume(spec, spec.unsettled()) }

// Resume returns a layout that agrees with the one whose state it is given.
func Resume(spec Spec, state State) *Layout {
	spec.KeepLine = spec.KeepsLine()
	l := &Layout{spec: spec, format: newRowFormat(spec), state: state}
	l.plan.Store(newPlan(spec, state))
	return l
}

func (s Spec) unsettled() State {
	state := State{HasValue: s.takesValue(), Sum: keys.Column{Key: keys.Key{Type: keys.Number}, Role: keys.RoleSum}}
	for _, key := range s.keys() {
		state.Keys = append(state.Keys, keys.Column{Key: key.plainest(), Role: key.role})
	}
	return state
}

// columns returns copies of the keys that are ready to read fields. A key with
// no type yet passes for an int, which is as good as any where there are no records.
func (state State) columns(s Spec) []*keys.Column {
	var columns []*keys.Column
	for _, c := range state.Keys {
		c.Type, c.Options = cmp.Or(c.Type, keys.Int), s.keyOptions()
		columns = append(columns, &c)
	}
	return columns
}

// State returns what has been settled so far.
func (l *Layout) State() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	state := l.state
	state.Keys = slices.Clone(state.Keys)
	return state
}

// LateUnits returns, by column, the units that were first met after the sample.
func (l *Layout) LateUnits() map[int]string {
	p, units := l.plan.Load(), map[int]string{}
	for i, column := range append(slices.Clip(p.keys), p.sum) {
		if unit, met := column.LateUnit(); met {
			units[i] = unit
		}
	}
	return units
}

// Builder returns what makes records of a file's rows. It must be called for the
// files in their order: the first one with records settles the keys' types, and
// the others must agree with those before them.
func (l *Layout) Builder(f *form.Form) (rows.Builder, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.state.Opened {
		l.state.Opened, l.state.BOM = true, f.BOM
	}
	if f.Empty() {
		return &builder{Layout: l, plan: l.plan.Load(), file: &file{Form: f}, untyped: true}, nil
	}
	if !l.state.Named {
		l.settleNames(f)
	}
	file, err := l.locate(f)
	if err != nil {
		return nil, err
	}
	if err := l.checkFile(file); err != nil {
		return nil, err
	}
	if !l.state.Typed {
		if err := l.settleTypes(file); err != nil {
			return nil, err
		}
		l.plan.Store(newPlan(l.spec, l.state))
	}
	if l.state.Header == nil && f.Header != nil {
		if l.state.Header, err = l.header(file); err != nil {
			return nil, err
		}
	}
	b := l.newBuilder(file)
	if l.earlier == nil || l.earlier.Header == nil && f.Header != nil {
		l.earlier = b.file
	}
	return b, nil
}

// Order returns the order in which an engine must put the records.
func (l *Layout) Order() engines.Order { return l.plan.Load().tuple.Order }

// Pairs says whether an output row is a record's key, the separator and its
// value. If not, it is the value alone, after any [Layout.Finish].
func (l *Layout) Pairs() bool { return l.plan.Load().pairs }

// Labelled says whether the values of a count or a sum have labels.
func (l *Layout) Labelled() bool { return l.plan.Load().labelled }

// NeedsFinish says whether records must pass through [Layout.Finish].
func (l *Layout) NeedsFinish() bool { return l.plan.Load().finishes }

// SamePer says whether two records, sorted or ranked, have the same --per key.
func (l *Layout) SamePer(a, b engines.Record) bool {
	if l.spec.Per == "" {
		return true
	}
	code, _ := l.plan.Load().tuple.Cut(0, a.Text)
	return bytes.HasPrefix(b.Text, code)
}

// A plan says how records are made. It never changes.
type plan struct {
	keys  []*keys.Column
	tuple *keys.Tuple
	sum   *keys.Column

	value                     valueKind
	pairs, labelled, finishes bool
}

// A valueKind says what a record's value is made of.
type valueKind uint8

const (
	valueField valueKind = iota // the value column, untouched
	valueLine                   // the input row
	valueRow                    // the output row, joined from fields
	valueTerm                   // a term of a count or a sum, and any label
)

func newPlan(s Spec, state State) *plan {
	p := &plan{keys: state.columns(s), sum: &state.Sum}
	p.tuple, p.sum.Options = keys.NewTuple(p.keys), s.keyOptions()
	if s.KeepLine {
		p.value = valueLine
		return p
	}
	p.pairs = p.tuple.Plain() && len(s.Columns) == 0 && s.OutputFormat != CSV && !s.Rank
	switch {
	case len(s.Columns) > 0:
		p.value = valueRow
	case s.totals() && !s.Mapped:
		p.value, p.finishes = valueTerm, !p.pairs
		p.labelled = slices.ContainsFunc(p.keys, (*keys.Column).Labelled)
	case p.pairs || s.Mapped || s.Reduce == Custom:
		p.value, p.finishes = valueField, !p.pairs
	default:
		p.value = valueRow
	}
	return p
}
