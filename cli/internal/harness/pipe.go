package harness

import (
	"io"
	"os"
	"os/exec"

	"github.com/onesort/onesort/cli/internal/suite"
	"github.com/onesort/onesort/job"
)

// withPipes returns j as a program sees it when some of its ends are pipes.
func withPipes(j job.Job, w suite.Workload) job.Job {
	if w.PipeIn() {
		j.Inputs = []string{"-"}
	}
	if w.PipeOut() {
		j.Output = ""
	}
	return j
}

// connectPipes puts j's files behind cmd's streams. This process plays the part
// of cat at either end, so the time includes it but CPU and memory do not.
func connectPipes(cmd *exec.Cmd, j job.Job, w suite.Workload) (disconnect func(), err error) {
	var in, out *os.File
	disconnect = func() {
		in.Close() // harmless on nil
		out.Close()
	}
	if w.PipeIn() {
		if in, err = os.Open(j.Inputs[0]); err != nil {
			return nil, err
		}
		cmd.Stdin = piped{in}
	}
	if w.PipeOut() {
		if out, err = os.Create(output(j)); err != nil {
			disconnect()
			return nil, err
		}
		cmd.Stdout = piped{out}
	}
	return disconnect, nil
}

// A piped is a file that package exec does not know for one, and so copies
// through a pipe.
type piped struct{ io.ReadWriter }

func (p piped) WriteTo(w io.Writer) (int64, error)  { return copyBytes(w, p.ReadWriter) }
func (p piped) ReadFrom(r io.Reader) (int64, error) { return copyBytes(p.ReadWriter, r) }
