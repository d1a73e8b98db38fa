package filelist_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/filelist"
	"github.com/onesort/onesort/internal/tempfile"
)

func entry(i int) filelist.Entry {
	return filelist.Entry{Path: fmt.Sprintf("%06d/\xff%0100x", i, i*i), Mount: int64(i % 3), Size: int64(i - 1), Modified: int64(i) << 40}
}

func TestSortsMoreThanFitsInMemory(t *testing.T) {
	const count = 50_000
	var files []engines.TempFile
	list := filelist.List{Spill: engines.SpillOptions{Dir: t.TempDir(), Create: func(dir string) (engines.TempFile, error) {
		f, err := tempfile.Create(dir)
		files = append(files, f)
		return f, err
	}}}
	defer list.Close()
	eachTwice := func(add func(filelist.Entry) error) (err error) {
		for i := 0; i < 2*count && err == nil; i++ {
			err = add(entry(i * 7919 % count))
		}
		return err
	}
	if err := list.Sort(t.Context(), eachTwice, list.Append); err != nil || list.Len() != count || len(files) != 2 {
		t.Fatalf("%d entries and %d temporary files, %v", list.Len(), len(files), err)
	}
	for i := range count {
		if got, err := list.At(i); got != entry(i) {
			t.Fatalf("entry %d is %+v, %v", i, got, err)
		}
	}

	if _, err := files[1].WriteAt([]byte("x"), 5); err != nil {
		t.Fatal(err)
	}
	if _, err := list.At(0); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged page gives %v", err)
	}
}
