package check

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"strconv"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/layout"
	"github.com/onesort/onesort/internal/mem"
	"github.com/onesort/onesort/internal/turn"
	"github.com/onesort/onesort/job"
)

// An input is one pass over the job's records. Its layout says how they become rows.
type input struct {
	source *job.Input
	*layout.Layout
}

func (in *input) close() {
	in.source.Close()
	in.source = nil // and with it the buffers
}

// An expected row is one that the output must have, or may have.
type expected struct {
	text  []byte // without its line end
	group int64  // rows with equal keys share it
	part  int    // with hash partitions

	// A limit or "unique" leaves an optional row out. With another order of
	// ties, it could take the place of a row of its group.
	optional bool
}

// sortAndCompare is the general method.
func (c *checker) sortAndCompare(ctx context.Context, in *input) error {
	sorted := c.newSorter(in.Order())
	defer sorted.close()
	if err := c.sortInput(ctx, in, sorted); err != nil {
		return err
	}
	out, err := c.openOutput(ctx, in.Header())
	if err != nil {
		return err
	}
	defer out.close()

	rows := func(visit visitor) error { return sorted.each(ctx, visit) }
	if c.adds() {
		rows = c.addUp(rows)
	}
	if in.NeedsFinish() {
		rows = finish(in, rows)
	}
	if c.job.Rank {
		rows = c.rank(ctx, in, rows)
	}
	want := c.selectRows(in, rows, out.parts.Len())
	if c.hashed() && out.parts.Len() > 1 {
		want = c.byPart(ctx, want)
	}
	return c.compare(ctx, want, out)
}

func (c *checker) sortInput(ctx context.Context, in *input, s *sorter) error {
	var queue turn.Queue
	c.inputRows = 0
	return c.readInput(ctx, in, func(ctx context.Context) func(int, *engines.Batch) error {
		return func(split int, b *engines.Batch) error {
			return queue.Run(ctx, split, func() error {
				c.inputRows += int64(b.Len())
				for i := range b.Len() {
					if err := s.add(b.Record(i)); err != nil {
						return err
					}
				}
				return nil
			})
		}
	})
}

// The job's steps after the sort each take one stream and return another.
type (
	recordStream   func(visitor) error
	expectedStream func(func(expected) error) error
)

// addUp gives one record for each key. A value is a number to add, and may go
// on with a tab and a label, of which the first is kept.
func (c *checker) addUp(sorted recordStream) recordStream {
	return func(visit visitor) error {
		var (
			group   engines.Record
			sum     total
			label   []byte
			started bool
		)
		flush := func() error {
			if !started {
				return nil
			}
			group.Value = append(sum.appendTo(group.Value[:0]), label...)
			return visit(group, true)
		}
		err := sorted(func(r engines.Record, newKey bool) error {
			number, _, _ := bytes.Cut(r.Value, []byte("\t"))
			if newKey {
				// From here to the output, a record is copied up to four times.
				if size := int64(len(r.Text) + len(r.Value)); size > c.memory/16 {
					return c.job.Errorf("to check a count or sum with a key of %d bytes, --memory must be 16 times that", size)
				}
				if err := flush(); err != nil {
					return err
				}
				group.Int, group.Text = r.Int, append(room(group.Text, len(r.Text)), r.Text...)
				sum, label, started = total{}, append(label[:0], r.Value[len(number):]...), true
			}
			return sum.add(number)
		})
		if err != nil {
			return err
		}
		return flush()
	}
}

// finish makes each record's value a whole row. For a ranking, it also makes the result the key.
func finish(in *input, records recordStream) recordStream {
	return func(visit visitor) error {
		var before, after engines.Batch
		keyType := in.Order().KeyType
		return records(func(r engines.Record, newKey bool) error {
			before.Reset(keyType)
			before.Append(r)
			after.Reset(after.KeyType)
			in.Finish(&after, &before)
			return visit(after.Record(0), newKey)
		})
	}
}

// rank sorts records again, by their results. Equal results stay in the order of
// their keys, which the job demands, so no two rows count as a tie.
func (c *checker) rank(ctx context.Context, in *input, records recordStream) recordStream {
	return func(visit visitor) error {
		s := c.newSorter(in.RankOrder())
		defer s.close()
		if err := records(func(r engines.Record, _ bool) error { return s.add(r) }); err != nil {
			return err
		}
		return s.each(ctx, func(r engines.Record, _ bool) error { return visit(r, true) })
	}
}

// selectRows applies "unique" and the limit, and writes the rows out.
func (c *checker) selectRows(in *input, records recordStream, parts int) expectedStream {
	return func(yield func(expected) error) error {
		var (
			row            expected
			buffer         []byte
			taken, ofGroup int64
			keyType, pairs = in.Order().KeyType, in.Pairs()
			firstOfPer     engines.Record
			separator      = cmp.Or(c.job.OutputSeparator, "\t")
		)
		return records(func(r engines.Record, newKey bool) error {
			if newKey {
				if c.job.Per != "" && c.job.Limit != nil && (row.group == 0 || !in.SamePer(firstOfPer, r)) {
					firstOfPer, taken = engines.Record{Int: r.Int, Text: append(firstOfPer.Text[:0], r.Text...)}, 0
				}
				row.group, ofGroup = row.group+1, 0
				if c.hashed() {
					row.part = job.HashPartition(keyType, r, parts)
				}
			}
			row.optional = c.job.Reduce == job.Unique && !newKey || c.job.Limit != nil && taken == *c.job.Limit
			if !row.optional {
				taken, ofGroup = taken+1, ofGroup+1
			} else if !c.AnyTies || ofGroup == 0 {
				return nil
			}
			if row.text = r.Value; pairs {
				buffer = room(buffer, len(r.Text)+len(separator)+len(r.Value))
				if buffer = append(buffer, r.Text...); keyType == engines.Int {
					buffer = strconv.AppendInt(buffer, r.Int, 10)
				}
				buffer = append(append(buffer, separator...), r.Value...)
				row.text = buffer
			}
			return yield(row)
		})
	}
}

// room returns an empty buffer for n bytes. Growing a long one by append would
// leave more garbage than a low memory cap allows.
func room(buffer []byte, n int) []byte { return mem.Resize(buffer, n)[:0] }

// byPart puts rows in the order of their hash parts, by sorting them again.
func (c *checker) byPart(ctx context.Context, rows expectedStream) expectedStream {
	return func(yield func(expected) error) error {
		s := c.newSorter(engines.Order{KeyType: engines.Text})
		defer s.close()
		var key []byte
		err := rows(func(row expected) error {
			key = binary.BigEndian.AppendUint32(key[:0], uint32(row.part))
			key = binary.BigEndian.AppendUint64(key, uint64(row.group))
			if row.optional {
				key = append(key, 1)
			}
			return s.add(engines.Record{Text: key, Value: row.text})
		})
		if err != nil {
			return err
		}
		return s.each(ctx, func(r engines.Record, _ bool) error {
			part, group := binary.BigEndian.Uint32(r.Text), binary.BigEndian.Uint64(r.Text[4:])
			return yield(expected{r.Value, int64(group), int(part), len(r.Text) > 12})
		})
	}
}
