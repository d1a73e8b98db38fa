package check

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/job"
	"github.com/onesort/onesort/job/storage"
)

// streams let pipes be read more than once, by recording them in temporary files.
type streams struct {
	storage.FS                  // the local one
	tapes      map[string]*tape // by name
}

const stdinName = "-"

func findStreams(ctx context.Context, j job.Job, output string) (*streams, error) {
	if output == stdinName && (len(j.Inputs) == 0 || slices.Contains(j.Inputs, stdinName)) {
		return nil, errors.New("stdin cannot be both an input and the output")
	}
	s := &streams{cmp.Or[storage.FS](j.Storage.Local, storage.OS{}), map[string]*tape{}}
	names := append(slices.Clone(j.Inputs), output)
	if len(j.Inputs) == 0 {
		names = append(names, stdinName)
	}
	for _, name := range names {
		files, err := j.Storage.List(ctx, []string{name}, j.Stdin)
		for _, file := range files {
			if file.Size < 0 && err == nil {
				err = s.record(j, file.Name, name == stdinName)
			}
		}
		if err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

func (s *streams) record(j job.Job, name string, isStdin bool) error {
	t := &tape{}
	if isStdin {
		name, t.source = stdinName, cmp.Or[io.Reader](j.Stdin, os.Stdin)
	}
	if s.tapes[name] != nil {
		return errors.New(name + ": a pipe can be named only once")
	}
	var err error
	if t.copy, err = j.Storage.CreateTemp(j.Spill.Dir); err == nil {
		s.tapes[name] = t
	}
	return err
}

// rewound returns j with all its pipes back at their start.
func (s *streams) rewound(j job.Job) job.Job {
	if t := s.tapes[stdinName]; t != nil {
		j.Stdin = &player{tape: t}
	}
	if len(s.tapes) > 0 {
		j.Storage.Local = s
	}
	return j
}

// Open implements [storage.FS].
func (s *streams) Open(name string) (storage.File, error) {
	t := s.tapes[name]
	if t == nil {
		return s.FS.Open(name)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.source == nil {
		file, err := s.FS.Open(name)
		if err != nil {
			return nil, err
		}
		t.source = file
		t.pipe.Store(&file)
	}
	return &player{File: *t.pipe.Load(), tape: t}, nil
}

func (s *streams) close() {
	for _, t := range s.tapes {
		if pipe := t.pipe.Load(); pipe != nil {
			(*pipe).Close()
		}
		t.copy.Close()
	}
}

// A tape is a stream, and a copy of what has been read from it.
type tape struct {
	pipe atomic.Pointer[storage.File] // the source, if it was opened here
	copy engines.TempFile

	mu     sync.Mutex // may be held by a read that waits for ever
	source io.Reader
	size   int64
	err    error // that ended the source
}

// A player reads a tape from its start.
type player struct {
	storage.File
	tape *tape
	at   int64
}

func (p *player) Read(buffer []byte) (n int, err error) {
	t := p.tape
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case p.at < t.size:
		n, err = t.copy.ReadAt(buffer[:min(int64(len(buffer)), t.size-p.at)], p.at)
	case t.err != nil:
		err = t.err
	default:
		n, t.err = t.source.Read(buffer)
		if _, err := t.copy.WriteAt(buffer[:n], t.size); err != nil {
			n, t.err = 0, err
		}
		t.size += int64(n)
		err = t.err
	}
	p.at += int64(n)
	return n, err
}

// Close leaves the source open for the next player.
func (p *player) Close() error { return nil }
