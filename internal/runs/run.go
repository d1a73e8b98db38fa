package runs

import "github.com/onesort/onesort/engines"

// A Run is a sorted sequence of records, in memory or in a [File]. Merging a
// run uses it up.
type Run struct {
	records int64
	longest int // bytes in the longest segment

	segments []segment
	memory   int64 // bytes held

	file       *File
	start, end int64
}

// A segment is consecutive pages of a run within one frame.
type segment struct {
	frame      *frame
	pages      []byte
	compressed bool // only on its way to a file
}

// ReadCost returns the memory that reading r from its file takes.
func (r *Run) ReadCost() int64 { return int64(frameSize + max(r.longest, frameSize)) }

// LongRecord returns the size of r's longest record if that needs a frame of its
// own, and otherwise 0.
func (r *Run) LongRecord() int64 {
	if r.longest+frameSlack <= frameSize {
		return 0
	}
	return int64(r.longest)
}

func (r *Run) extend(next *Run) {
	r.records += next.records
	r.longest = max(r.longest, next.longest)
	r.segments = append(r.segments, next.segments...)
	r.memory += next.memory
}

// runOverhead is what a run costs besides its pages: itself, and a cursor.
const runOverhead = 400

// A writer packs sorted batches into runs in memory.
type writer struct {
	pool    *pool
	frame   *frame // being filled
	used    int
	stagger uint16
}

func (w *writer) write(sorted *engines.Batch) (*Run, error) {
	run := &Run{records: int64(sorted.Len()), memory: runOverhead}
	for from := 0; from < sorted.Len(); {
		l := w.nextPage(sorted, from)
		if l.size() > w.room() {
			run.memory += int64(w.room())
			if err := w.newFrame(l.size()); err != nil {
				return nil, err
			}
		}
		pack(w.frame.bytes[w.used:], l, sorted, from)
		w.addPage(run, l.size())
		from += l.length
	}
	return run, nil
}

// nextPage lays out the page that starts at record from. It is cut short to fill
// the rest of the frame, unless that is too little to be worth a header.
func (w *writer) nextPage(sorted *engines.Batch, from int) layout {
	l := measure(sorted, from, pageRecords)
	if from == 0 && l.length < sorted.Len() {
		// Runs of like data would turn their pages at the same keys, and
		// blocks would come out lumpy. Stepping by the golden ratio spreads them.
		w.stagger += 40503
		l = measure(sorted, from, 1+l.length*int(w.stagger)>>16)
	}
	const worthFilling = 512
	for l.size() > w.room() && w.room() >= worthFilling && l.length > 1 {
		l = measure(sorted, from, max(1, (l.length-1)*(w.room()-headerSize)/l.size()))
	}
	return l
}

func (w *writer) room() int {
	if w.frame == nil {
		return 0
	}
	return len(w.frame.bytes) - frameSlack - w.used
}

func (w *writer) newFrame(room int) (err error) {
	w.close()
	w.frame, err = w.pool.get(room)
	return err
}

func (w *writer) addPage(run *Run, size int) {
	if n := len(run.segments); n == 0 || run.segments[n-1].frame != w.frame {
		w.frame.users.Add(1)
		run.segments = append(run.segments, segment{frame: w.frame, pages: w.frame.bytes[w.used:w.used]})
	}
	last := &run.segments[len(run.segments)-1]
	last.pages = last.pages[:len(last.pages)+size]
	run.longest = max(run.longest, len(last.pages))
	run.memory += int64(size)
	w.used += size
	if len(w.frame.bytes) > frameSize {
		w.close()
	}
}

// close lets go of the frame being filled.
func (w *writer) close() {
	if w.frame != nil {
		w.pool.put(w.frame)
	}
	w.frame, w.used = nil, 0
}
