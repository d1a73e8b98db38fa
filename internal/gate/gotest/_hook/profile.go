package testing

import (
	"bytes"
	"encoding/binary"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

// gateStartProfile starts a profile, and returns the function that ends it.
// If the file cannot be written, the gate finds out when it reads it.
func gateStartProfile(kind, path string) (stop func()) {
	var file bytes.Buffer
	finish := func() {}
	switch kind {
	case "":
		return finish
	case "cpu":
		runtime.SetCPUProfileRate(250) // the usual tick of Linux; the default is 100
		pprof.StartCPUProfile(&file)
		finish = pprof.StopCPUProfile
	case "allocs":
		finish = func() {
			runtime.GC() // which publishes the latest allocations
			pprof.Lookup("allocs").WriteTo(&file, 0)
		}
	case "wait":
		done := make(chan bool)
		go gateTakeSnapshots(&file, done)
		finish = func() { done <- true }
	}
	return func() {
		finish()
		os.WriteFile(path, file.Bytes(), 0o600)
	}
}

// gateTakeSnapshots writes goroutine profiles, each after its length.
func gateTakeSnapshots(file *bytes.Buffer, done chan bool) {
	for {
		var snapshot bytes.Buffer
		pprof.Lookup("goroutine").WriteTo(&snapshot, 0)
		file.Write(binary.BigEndian.AppendUint32(nil, uint32(snapshot.Len())))
		snapshot.WriteTo(file)
		select {
		case <-done:
			return
		case <-time.After(2 * time.Millisecond):
		}
	}
}
