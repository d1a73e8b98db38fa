package hadoop

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	killTimeout = time.Minute
	linesKept   = 20 // of the client's log, to show if it fails
)

// A client runs "mapred streaming", and follows the job in its log.
type client struct {
	Cluster
	failure func(attempt string) error // see [workDir.firstFailure]

	jobID       string
	ended       bool
	lastAttempt string // that failed
	recent      []string
}

func (c *client) run(parent context.Context, args []string) error {
	var err error
	if c.Mapred, err = c.findMapred(); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	cmd := c.command(ctx, args...)
	log, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { log.Close() })() // a wrapper script's child may hold it open

	for lines := bufio.NewReader(log); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if fault := c.follow(strings.TrimRight(line, "\r\n")); fault != nil {
			stop(fault) // Hadoop's further attempts would fail alike
		}
	}
	if err = cmd.Wait(); err == nil && ctx.Err() == nil {
		return nil
	}
	err = cmp.Or(context.Cause(ctx), c.failure(c.lastAttempt),
		fmt.Errorf("%s streaming: %w\n%s", c.Mapred, err, strings.Join(c.recent, "\n")))
	return errors.Join(err, c.killJob(parent))
}

func (c *client) findMapred() (string, error) {
	if c.Mapred != "" {
		return c.Mapred, nil
	}
	found, err := exec.LookPath("mapred")
	if home := os.Getenv("HADOOP_HOME"); err != nil && home != "" {
		found, err = exec.LookPath(filepath.Join(home, "bin", "mapred"))
	}
	if err != nil {
		return "", errors.New(`--cluster needs Hadoop's "mapred" command, on PATH or in HADOOP_HOME/bin`)
	}
	return found, nil
}

func (c *client) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Mapred, args...)
	cmd.Env = append(os.Environ(), "HADOOP_ROOT_LOGGER=INFO,console", "LC_ALL="+utf8Locale,
		"HADOOP_CLIENT_OPTS="+os.Getenv("HADOOP_CLIENT_OPTS")+" "+quickJVM)
	return cmd
}

// killJob stops a job that has outlived its client.
func (c *client) killJob(ctx context.Context) error {
	if c.jobID == "" || c.ended {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTimeout)
	defer cancel()
	if err := c.command(ctx, "job", "-kill", c.jobID).Run(); err != nil {
		return fmt.Errorf("the job may still be running: mapred job -kill %s: %w", c.jobID, err)
	}
	return nil
}

// follow takes one line of the log. It returns the bad row behind a failed
// attempt, if there is one.
func (c *client) follow(line string) (fault error) {
	var rest string
	after := func(marker string) (found bool) {
		_, rest, found = strings.Cut(line, marker)
		return found
	}
	switch {
	case strings.HasPrefix(line, "\t"): // a counter or a stack frame
		return nil
	case after(" Submitting tokens for job: "):
		c.jobID = rest
	case after(" The url to track the job: "):
		c.notice("submitted " + c.jobID + ", see " + rest)
	case after(" Task Id : "):
		attempt, _, _ := strings.Cut(rest, ",")
		if fault = c.failure(""); fault == nil && strings.HasSuffix(rest, "FAILED") {
			c.lastAttempt = attempt
			c.notice(attempt + " failed")
		}
	case after(" Job " + c.jobID + " "):
		c.ended = strings.HasPrefix(rest, "completed") || strings.HasPrefix(rest, "failed")
	case after("  map "):
		var mapped, reduced int
		if _, err := fmt.Sscanf(rest, "%d%% reduce %d%%", &mapped, &reduced); err == nil && c.Progress != nil {
			c.Progress(mapped, reduced)
		}
		return nil
	}
	if line != "" {
		c.recent = append(c.recent[max(0, len(c.recent)+1-linesKept):], line)
	}
	return fault
}

func (c *client) notice(message string) {
	if c.Notice != nil {
		c.Notice(message)
	}
}
