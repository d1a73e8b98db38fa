package stream

import (
	"errors"
	"testing"

	"github.com/onesort/onesort/internal/codec"
)

var errFull = errors.New("no space left")

type memoryFile struct {
	room int
	huge bool
}

func (f *memoryFile) UseHugePages() { f.huge = true }

func (f *memoryFile) Write(p []byte) (int, error) {
	if f.room -= len(p); f.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFullMemoryFileFailsTheFlush(t *testing.T) {
	for _, sizes := range [][]int{{10}, {largeWrite}, {10, largeWrite}, {largeWrite, 10}} {
		file := &memoryFile{room: -1}
		for _, size := range sizes {
			file.room += size
		}
		w := NewWriter(t.Context(), file, SmallBuffers())
		for _, size := range sizes {
			_, _ = w.Write(make([]byte, size)) // a caller may drop this error
		}
		if err := w.Flush(); !errors.Is(err, errFull) {
			t.Errorf("writes of %v: got %v", sizes, err)
		}
		<-w.Stop()
	}
}

func TestHugePagesNeedRoomInTheBudget(t *testing.T) {
	for memory, want := range map[int64]bool{1 << 20: false, 2 << 20: false, 3 << 20: true, 0: true} {
		buffers, err := NewBuffers(codec.Plain, memory, 1)
		if err != nil {
			t.Fatal(err)
		}
		var file memoryFile
		if <-NewWriter(t.Context(), &file, buffers).Stop(); file.huge != want {
			t.Errorf("with %d bytes: got %v", memory, file.huge)
		}
	}
}
