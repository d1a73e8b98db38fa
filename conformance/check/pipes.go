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

// pipes lets each pipe be read more than once, by copying it to a temporary file.
type pipes struct {
	storage.FS                      // the local one
	copies     map[string]*pipeCopy // by name
}

const stdinName = "-"

func findPipes(ctx context.Context, j job.Job, output string) (*pipes, error) {
	if output == stdinName && (len(j.Inputs) == 0 || slices.Contains(j.Inputs, stdinName)) {
		return nil, errors.New("stdin cannot be both an input and the output")
	}
	s := &pipes{cmp.Or[storage.FS](j.Storage.Local, storage.OS{}), map[string]*pipeCopy{}}
	names := append(slices.Clone(j.Inputs), output)
	if len(j.Inputs) == 0 {
		names = append(names, stdinName)
	}
	for _, name := range names {
		files, err := find(ctx, j, name)
		if err == nil {
			for i := 0; files.Stored < 0 && i < files.Len() && err == nil; i++ {
				if file := files.At(i); file.Size < 0 {
					err = s.add(j, file.Name, name == stdinName)
				}
			}
			files.Close()
		}
		if err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

func (s *pipes) add(j job.Job, name string, isStdin bool) error {
	c := &pipeCopy{}
	if isStdin {
		name, c.source = stdinName, cmp.Or[io.Reader](j.Stdin, os.Stdin)
	}
	if s.copies[name] != nil {
		return errors.New(name + ": a pipe can be named only once")
	}
	var err error
	if c.copy, err = j.Storage.CreateTemp(j.Spill.Dir); err == nil {
		s.copies[name] = c
	}
	return err
}

// rewound returns j with all its pipes back at their start.
func (s *pipes) rewound(j job.Job) job.Job {
	named := len(s.copies)
	if c := s.copies[stdinName]; c != nil {
		named--
		j.Stdin = &pipeReader{pipe: c}
	}
	if named > 0 {
		j.Storage.Local = s
	}
	return j
}

// Open implements [storage.FS].
func (s *pipes) Open(name string) (storage.File, error) {
	c := s.copies[name]
	if c == nil {
		return s.FS.Open(name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.source == nil {
		file, err := s.FS.Open(name)
		if err != nil {
			return nil, err
		}
		c.source = file
		c.file.Store(&file)
	}
	return &pipeReader{File: *c.file.Load(), pipe: c}, nil
}

func (s *pipes) close() {
	for _, c := range s.copies {
		if pipe := c.file.Load(); pipe != nil {
			(*pipe).Close()
		}
		c.copy.Close()
	}
}

// A pipeCopy is a pipe, and a copy of what has been read from it.
type pipeCopy struct {
	file atomic.Pointer[storage.File] // the source, if it was opened here
	copy engines.TempFile

	mu     sync.Mutex // may be held by a read that waits for ever
	source io.Reader
	size   int64
	err    error // that ended the source
}

// A pipeReader reads a pipeCopy from its start.
type pipeReader struct {
	storage.File
	pipe *pipeCopy
	at   int64
}

func (p *pipeReader) Read(buffer []byte) (n int, err error) {
	c := p.pipe
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case p.at < c.size:
		n, err = c.copy.ReadAt(buffer[:min(int64(len(buffer)), c.size-p.at)], p.at)
	case c.err != nil:
		err = c.err
	default:
		n, c.err = c.source.Read(buffer)
		if _, err := c.copy.WriteAt(buffer[:n], c.size); err != nil {
			n, c.err = 0, err
		}
		c.size += int64(n)
		err = c.err
	}
	p.at += int64(n)
	return n, err
}

// Close leaves the source open for the next pipeReader.
func (p *pipeReader) Close() error { return nil }
