package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// pollEvery keeps the watcher's share of a CPU under one percent.
const pollEvery = 25 * time.Millisecond

// watchTree polls the memory of pid and its descendants, because the kernel
// keeps only the peak of the largest among them. The function that it returns
// ends the polling and gives the highest sum seen.
func watchTree(pid int) (peak func() int64) {
	stop, result := make(chan struct{}), make(chan int64)
	go func() {
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		var highest int64
		for {
			select {
			case <-ticker.C:
				highest = max(highest, treeRSS(strconv.Itoa(pid), status{}))
			case <-stop:
				result <- highest
				return
			}
		}
	}()
	return func() int64 {
		close(stop)
		return <-result
	}
}

// treeRSS adds up a tree. Processes come and go under it, so whatever cannot
// be read counts as nothing.
func treeRSS(pid string, parent status) int64 {
	self := readStatus(pid)
	total := self.resident
	if self.forkedOnly && self.mapped == parent.mapped {
		total = 0 // between fork and exec, its pages are its parent's
	}
	threads, _ := os.ReadDir("/proc/" + pid + "/task")
	for _, thread := range threads {
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%s/task/%s/children", pid, thread.Name()))
		for child := range strings.FieldsSeq(string(children)) {
			total += treeRSS(child, self)
		}
	}
	return total
}

type status struct {
	mapped, resident int64 // bytes
	forkedOnly       bool  // it has not called exec
}

func readStatus(pid string) status {
	// Fields are numbered as in proc_pid_stat(5).
	const (
		firstAfterName = 3
		flags          = 9
		vsize          = 23
		rss            = 24
		forkNoExec     = 0x40
	)
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= rss-firstAfterName {
		return status{}
	}
	field := func(number int) int64 {
		n, _ := strconv.ParseInt(fields[number-firstAfterName], 10, 64)
		return n
	}
	return status{
		mapped:     field(vsize),
		resident:   field(rss) * int64(os.Getpagesize()),
		forkedOnly: field(flags)&forkNoExec != 0,
	}
}
