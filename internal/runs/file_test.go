package runs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/onesort/onesort/engines"
)

// A sparseFile holds only the bytes from base on.
type sparseFile struct {
	base  int64
	bytes []byte
}

func (f *sparseFile) WriteAt(p []byte, offset int64) (int, error) {
	f.bytes = append(f.bytes[:offset-f.base], p...)
	return len(p), nil
}

func (f *sparseFile) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(f.bytes).ReadAt(p, offset-f.base)
}

func (*sparseFile) Discard(int64, int64) {}
func (*sparseFile) Close() error         { return nil }

// textSink takes blocks from one worker.
type textSink struct{ io.Writer }

func (s textSink) Write(_ context.Context, _ int, b *engines.Batch) error {
	for r := range b.Records() {
		fmt.Fprintf(s.Writer, "%d %s\n", r.Int, r.Value)
	}
	return nil
}

// spill writes a run of a few segments, one of them a long record, at base.
func spill(t testing.TB, base int64, compress bool) (ms *MergeSort, run *Run, file *sparseFile, want string) {
	ms = NewMergeSort(engines.Options{Workers: 1, Spill: engines.SpillOptions{Compress: compress}})
	random := rand.New(rand.NewPCG(1, 1))
	var b engines.Batch
	for i := range 900 {
		b.Append(engines.Record{Int: int64(i * i), Value: bytes.Repeat([]byte{'a' + byte(i%26)}, random.IntN(150))})
	}
	b.Append(engines.Record{Int: 1 << 40, Value: bytes.Repeat([]byte("long"), frameSize/4)})
	var text bytes.Buffer
	_ = textSink{&text}.Write(t.Context(), 0, &b)

	w := ms.getWorker()
	made, err := w.sortSplit(t.Context(), &b)
	if err != nil {
		t.Fatal(err)
	}
	ms.putWorker(w)
	file = &sparseFile{base: base}
	f, err := ms.NewFile(file, "somewhere")
	if err != nil {
		t.Fatal(err)
	}
	f.size = base
	if run, err = ms.MergeToFile(t.Context(), made, 1, f); err != nil {
		t.Fatal(err)
	}
	return ms, run, file, text.String()
}

func TestRunPastFourGibibytes(t *testing.T) {
	for _, compress := range []bool{false, true} {
		ms, run, _, want := spill(t, 1<<32-20_000, compress)
		var got bytes.Buffer
		if err := ms.Merge(t.Context(), []*Run{run}, 1, textSink{&got}); err != nil || got.String() != want {
			t.Errorf("compress=%v: read back %d bytes of %d, %v", compress, got.Len(), len(want), err)
		}
		if run.end <= 1<<32 || ms.pool.inUse != 0 {
			t.Errorf("the run ends at %d, and %d bytes of frames are still in use", run.end, ms.pool.inUse)
		}
	}
}

// FuzzRunReader overwrites, moves and cuts off spilled bytes. Whatever is read
// must be right, and any change must be reported.
func FuzzRunReader(f *testing.F) {
	f.Add(false, uint32(0), []byte{}, uint32(0), uint16(0), uint32(0))
	f.Add(false, uint32(0), []byte{0, 0, 0, 0}, uint32(0), uint16(0), uint32(0))
	f.Add(true, uint32(3), []byte{0x7f}, uint32(0), uint16(0), uint32(0))
	f.Add(false, uint32(3), []byte{0x80}, uint32(0), uint16(0), uint32(0))
	f.Add(true, uint32(900), []byte("damage"), uint32(0), uint16(0), uint32(0))
	f.Add(false, uint32(40_000), []byte{}, uint32(0), uint16(33_000), uint32(0))
	f.Add(false, uint32(0), []byte{}, uint32(0), uint16(0), uint32(1))
	f.Fuzz(func(t *testing.T, compress bool, at uint32, patch []byte, from uint32, moved uint16, cut uint32) {
		ms, run, file, want := spill(t, 0, compress)
		whole := slices.Clone(file.bytes)
		size := uint32(len(whole))
		copy(file.bytes[at%size:], whole[from%size:min(from%size+uint32(moved), size)])
		copy(file.bytes[at%size:], patch)
		file.bytes = file.bytes[:size-cut%size]

		var got bytes.Buffer
		err := ms.Merge(t.Context(), []*Run{run}, 1, textSink{&got})
		if intact := bytes.Equal(file.bytes, whole); intact && (err != nil || got.Len() != len(want)) || !intact && !errors.Is(err, ErrDamaged) {
			t.Fatalf("intact=%v: read %d bytes of %d, %v", intact, got.Len(), len(want), err)
		}
		if got.String() != want[:got.Len()] {
			t.Fatal("wrong records were read")
		}
	})
}
