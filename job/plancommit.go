package job

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/onesort/onesort/job/storage"
)

// Commit implements [tasks.Plan]. Each task has accounted for its own rows, so
// what is left is that every task has reported, and that the reducers got what
// the maps sent.
func (p *plan) Commit(ctx context.Context, origin, dir string) (any, error) {
	var total Counters
	badRows := newBadRows(p.job)
	if p.badRows != nil {
		badRows.file = p.badRows
	}
	sent, err := p.gatherMaps(ctx, origin+dir, &total, badRows)
	if err != nil {
		return nil, err
	}
	if err := badRows.checkShare(total.MapInputRecords); err != nil {
		return nil, err
	}
	var received int64
	for task := range p.Reducers {
		r, err := p.readReport(ctx, taskFile(origin+dir, "reduce", task))
		if err != nil {
			return nil, err
		}
		total.add(r.Counters)
		received += r.Shuffled
	}
	if sent != received || p.job.keepsAllRows() && total.ReduceOutputRecords != total.MapOutputRecords {
		return nil, fmt.Errorf("the result is discarded, because records were lost: %d were parsed, %d sent, %d received and %d written",
			total.MapOutputRecords, sent, received, total.ReduceOutputRecords)
	}
	if err := p.checkUnchanged(ctx); err != nil {
		return nil, err
	}

	for part := range max(p.job.Partitions, 1) {
		task, number := part, 0
		if p.Reducers == 1 {
			task, number = 0, part
		}
		if err := p.output.Adopt(part, fmt.Sprintf("%s/part-r-%05d%s", taskFile(dir, "parts", task), number, p.job.partSuffix())); err != nil {
			return nil, err
		}
	}
	if p.badRows != nil { // first, as in a local run
		if err := p.badRows.Commit(); err != nil {
			return nil, err
		}
	}
	return total, p.output.Commit()
}

// gatherMaps adds up the maps' counters, and sets their bad rows aside under
// their true line numbers. It returns the number of records that they sent.
func (p *plan) gatherMaps(ctx context.Context, dir string, total *Counters, badRows *badRows) (sent int64, err error) {
	var lines int64 // of the current file, in the pieces so far
	units := map[int]string{}
	for task, s := range p.Shares {
		r, err := p.readReport(ctx, taskFile(dir, "map", task))
		if err != nil {
			return 0, err
		}
		if len(r.Lines) != len(s.Pieces) {
			return 0, fmt.Errorf("map %d read %d of its %d files", task, len(r.Lines), len(s.Pieces))
		}
		for column, unit := range r.Units {
			if earlier, ok := units[column]; ok && earlier != unit {
				return 0, fmt.Errorf("%s: a column has numbers with the unit %q, after others with the unit %q", s.Pieces[0].Name, unit, earlier)
			}
			units[column] = unit
		}
		total.add(r.Counters)
		sent += r.Shuffled

		above := lines // only a share's first piece can start within a file
		for i, part := range s.Pieces {
			if part.From == 0 {
				lines = 0
			}
			lines += r.Lines[i]
		}
		if r.Counters.BadRows == 0 {
			continue
		}
		err = p.readFile(ctx, taskFile(dir, "bad", task), func(file io.Reader) error {
			rows := gob.NewDecoder(file)
			for range r.Counters.BadRows {
				var bad setAside
				if err := rows.Decode(&bad); err != nil {
					return err
				}
				if first := s.Pieces[0]; first.From > 0 && bad.File == first.label() {
					bad.File, bad.Line = first.Name, above+bad.Line
				}
				if err := badRows.add(bad.File, bad.Line, bad.Row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return sent, nil
}

// checkUnchanged fails if a file has changed since it was listed, which a
// reader reports when it is closed.
func (p *plan) checkUnchanged(ctx context.Context) error {
	for i := range p.files.Len() {
		r, err := p.files.At(i).Open(ctx)
		if err != nil {
			return err
		}
		if err := r.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) readReport(ctx context.Context, name string) (r report, err error) {
	err = p.readFile(ctx, name, func(file io.Reader) error { return json.NewDecoder(file).Decode(&r) })
	if err != nil {
		err = fmt.Errorf("a task left no report: %w", err)
	}
	return r, err
}

func (p *plan) readFile(ctx context.Context, name string, read func(io.Reader) error) error {
	files, err := p.job.Storage.Find(ctx, []string{name}, storage.ListOptions{})
	if err != nil {
		return err
	}
	defer files.Close()
	file := files.At(0)
	file.Verbatim = true
	r, err := file.Open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(read(r), r.Close())
}

// add adds each of other's counts to c's.
func (c *Counters) add(other Counters) {
	sum, term := reflect.ValueOf(c).Elem(), reflect.ValueOf(other)
	for i := range sum.NumField() {
		if sum.Field(i).CanInt() {
			sum.Field(i).SetInt(sum.Field(i).Int() + term.Field(i).Int())
		}
	}
}
