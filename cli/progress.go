package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/onesort/onesort/job"
)

// A sortStatus keeps the user informed on stderr while a sort runs.
type sortStatus struct {
	stderr   io.Writer
	progress func(job.Progress) // nil if none is shown

	mu            sync.Mutex
	bar           *progressbar.ProgressBar
	last, printed job.Progress
	lastLine      time.Time
}

func newSortStatus(cmd *cobra.Command, j job.Job, plainLines bool) *sortStatus {
	s := &sortStatus{stderr: cmd.ErrOrStderr()}
	// Rows on the terminal, ours or those of the next command in a pipe, would
	// be mixed up with a bar.
	sharesTerminal := j.Output == "" && j.OutputDir == "" && !isRegularFile(cmd.OutOrStdout())
	if plainLines {
		s.progress = s.printLine
	} else if file, ok := s.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) && !sharesTerminal {
		s.progress = s.drawBar
	}
	return s
}

func isRegularFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (s *sortStatus) notice(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bar != nil {
		_ = s.bar.Clear()
	}
	fmt.Fprintln(s.stderr, "onesort:", message)
}

func describeProgress(p job.Progress) string {
	if p.RowsWritten > 0 {
		return fmt.Sprintf("wrote %s of %s rows", humanize.Comma(p.RowsWritten), humanize.Comma(p.RowsRead))
	}
	read := humanize.IBytes(uint64(p.BytesRead))
	if p.BytesTotal >= 0 {
		read += " of " + humanize.IBytes(uint64(p.BytesTotal))
	}
	return fmt.Sprintf("read %s, %s rows", read, humanize.Comma(p.RowsRead))
}

func (s *sortStatus) printLine(p job.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last = p; time.Since(s.lastLine) >= time.Second {
		fmt.Fprintln(s.stderr, "onesort:", describeProgress(p))
		s.printed, s.lastLine = p, time.Now()
	}
}

// drawBar gives reading the first half of the bar, and writing the second.
func (s *sortStatus) drawBar(p job.Progress) {
	const half = 500
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bar == nil {
		s.bar = progressbar.NewOptions(2*half+1, progressbar.OptionSetWriter(s.stderr), progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	var done int64
	if p.RowsWritten > 0 {
		done = half + half*p.RowsWritten/max(p.RowsRead, 1)
	} else if p.BytesTotal > 0 {
		done = half * p.BytesRead / p.BytesTotal
	}
	s.bar.Describe(describeProgress(p))
	_ = s.bar.Set64(min(done, 2*half))
}

func (s *sortStatus) finish() {
	if s.bar != nil {
		_ = s.bar.Finish()
	}
	if s.last != s.printed {
		fmt.Fprintln(s.stderr, "onesort:", describeProgress(s.last))
	}
}
