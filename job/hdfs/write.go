package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
	"github.com/onesort/onesort/job/hdfs/internal/rpc"
	"github.com/onesort/onesort/job/hdfs/internal/transfer"
	"github.com/onesort/onesort/job/storage"
)

const (
	// window is how many packets may be on their way. The DataNodes store them
	// while the job makes the next ones.
	window = 8

	// setupAttempts is how many pipelines are tried for a new block.
	setupAttempts = 4

	// Both a lease and an idle pipeline last for a minute.
	heartbeatInterval = 20 * time.Second
)

// A newFile is open for writing. It keeps each packet until all the DataNodes
// have acknowledged it, so that it can go on without one that fails.
type newFile struct {
	fileSystem
	path   string
	id     int64
	closed chan struct{}
	near   []string // addresses of the DataNodes to prefer

	mu       sync.Mutex // the heartbeat shares the pipeline
	err      error
	previous pb.Message   // the id of the last finished block
	excluded []pb.Message // DataNodes that have failed

	block       transfer.Block
	pipeline    *transfer.Pipeline // nil between blocks
	sent, acked int64              // bytes of block

	// packets is a ring. Those numbered from oldest are on their way, and the one
	// numbered next is being filled.
	packets      [window + 1]transfer.Packet
	oldest, next int64
}

func (f fileSystem) Create(name string, like fs.FileInfo) (storage.NewFile, error) {
	if err := f.checkParent(name); err != nil {
		return nil, err
	}
	const createOnly = 1
	request := about(name).Add(2, f.permission(like, 0o666)).AddText(3, f.dataNodes.Name).AddInt(4, createOnly).AddBool(5, false)
	response, err := f.call("create", request.AddInt(6, f.replication).AddInt(7, f.blockSize))
	if err != nil {
		return nil, err
	}
	w := &newFile{fileSystem: f, path: path.Clean(name), id: fileInfo{status: response.Get(1)}.id(), closed: make(chan struct{})}
	go w.keepAlive()
	return w, nil
}

// CreateNear is like Create, but prefers the DataNodes that hold the most of a
// range of another file.
func (f fileSystem) CreateNear(name, other string, from, to int64) (storage.NewFile, error) {
	response, err := f.call("getBlockLocations", about(other).AddInt(2, from).AddInt(3, to-from))
	if err != nil {
		return nil, err
	}
	held := map[string]int64{}
	for _, m := range response.Get(1).All(2) {
		b := transfer.ParseBlock(m)
		for _, r := range b.Replicas {
			held[r.Address(false)] += b.Size()
		}
	}
	file, err := f.Create(name, nil)
	if err == nil {
		nodes := slices.SortedFunc(maps.Keys(held), func(a, b string) int { return cmp.Compare(held[b], held[a]) })
		file.(*newFile).near = nodes[:min(len(nodes), int(f.replication))]
	}
	return file, err
}

func (w *newFile) keepAlive() {
	for ticks := time.Tick(heartbeatInterval); ; {
		select {
		case <-w.closed:
			return
		case <-w.ctx.Done():
			return
		case <-ticks:
		}
		w.mu.Lock()
		if w.pipeline != nil {
			w.pipeline.Heartbeat()
		}
		w.mu.Unlock()
		_, _ = w.call("renewLease", pb.Message{}.AddText(1, w.dataNodes.Name)) // a lost lease fails the next call
	}
}

func (w *newFile) packet(number int64) *transfer.Packet { return &w.packets[number%(window+1)] }

func (w *newFile) Write(p []byte) (written int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for written < len(p) && w.err == nil {
		packet := w.packet(w.next)
		full := int(min(transfer.PacketSize, w.blockSize-w.sent))
		n := min(len(p)-written, full-packet.Len())
		packet.Append(p[written : written+n])
		written += n
		if packet.Len() == full {
			w.err = w.send()
		}
		if w.err == nil && w.sent == w.blockSize {
			w.err = w.finishBlock()
		}
	}
	return written, w.err
}

// send sends the packet that was being filled, and makes room for the next.
func (w *newFile) send() error {
	if w.pipeline == nil {
		if err := w.startBlock(); err != nil {
			return err
		}
	}
	packet := w.packet(w.next)
	packet.Offset, packet.Sequence = w.sent, w.next
	w.pipeline.Send(packet)
	w.sent += int64(packet.Len())
	w.next++
	return w.await(window)
}

// await returns when at most the given number of packets are on their way.
func (w *newFile) await(most int64) error {
	for w.next-w.oldest > most {
		packet := w.packet(w.oldest)
		if failure := w.pipeline.Await(packet); failure != nil {
			if err := w.recoverPipeline(failure, packet.Last); err != nil {
				return err
			}
			if !packet.Last {
				continue
			}
		}
		w.acked += int64(packet.Len())
		w.oldest++
		packet.Reset()
	}
	return nil
}

func (w *newFile) startBlock() error {
	for attempt := 1; ; attempt++ {
		request := about(w.path).AddText(2, w.dataNodes.Name).AddInt(5, w.id)
		if w.previous != nil {
			request = request.Add(3, w.previous)
		}
		for _, address := range w.near {
			request = request.AddText(6, address)
		}
		for _, node := range w.excluded {
			request = request.Add(4, node)
		}
		response, err := w.call("addBlock", request)
		if err != nil {
			return err
		}
		if w.block = transfer.ParseBlock(response.Get(1)); len(w.block.Replicas) == 0 {
			return pb.ErrMalformed
		}
		var failure *transfer.NodeError
		if w.pipeline, failure = w.dataNodes.Write(w.ctx, w.block, nil); failure == nil {
			return nil
		}
		if err := w.exclude(failure); attempt == setupAttempts || w.ctx.Err() != nil {
			return err
		}
		request = pb.Message{}.Add(1, w.block.ID).AddText(2, w.path).AddText(3, w.dataNodes.Name).AddInt(4, w.id)
		if _, err := w.call("abandonBlock", request); err != nil {
			return err
		}
	}
}

// exclude stops using the DataNode that has failed. It returns the error to
// report if there is no way on.
func (w *newFile) exclude(failure *transfer.NodeError) error {
	bad := w.block.Replicas[failure.Index]
	w.excluded = append(w.excluded, bad.Node)
	w.block.Replicas = slices.Delete(w.block.Replicas, failure.Index, failure.Index+1)
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	return fmt.Errorf("cannot write to the DataNode at %s: %w", bad.Address(w.dataNodes.UseHostNames), failure)
}

// recoverPipeline goes on with the DataNodes that are left. The block gets a new
// generation stamp, which makes the failed node's replica stale. The NameNode
// makes up the missing copy once the block is finished.
func (w *newFile) recoverPipeline(failure *transfer.NodeError, closing bool) error {
	w.pipeline.Close()
	resume := transfer.Resume{Acked: w.acked, Sent: w.sent, Closing: closing}
	w.block.ID = w.block.IDWith(w.block.Stamp(), w.acked)
	for w.pipeline = nil; w.pipeline == nil; w.pipeline, failure = w.dataNodes.Write(w.ctx, w.block, &resume) {
		if err := w.exclude(failure); len(w.block.Replicas) == 0 || w.ctx.Err() != nil {
			return err
		}
		response, err := w.call("updateBlockForPipeline", pb.Message{}.Add(1, w.block.ID).AddText(2, w.dataNodes.Name))
		if err != nil {
			return err
		}
		renewed := transfer.ParseBlock(response.Get(1))
		resume.Stamp, w.block.Token = renewed.Stamp(), renewed.Token
	}

	id := w.block.IDWith(resume.Stamp, w.acked)
	request := pb.Message{}.AddText(1, w.dataNodes.Name).Add(2, w.block.ID).Add(3, id)
	for _, r := range w.block.Replicas {
		request = request.Add(4, r.Node.Get(1)).AddText(5, r.StorageID)
	}
	if _, err := w.call("updatePipeline", request); err != nil {
		return err
	}
	w.block.ID = id
	for number := w.oldest; number < w.next && !closing; number++ {
		w.pipeline.Send(w.packet(number))
	}
	return nil
}

// finishBlock sends the last packet alone, as recovery differs once that has gone.
func (w *newFile) finishBlock() error {
	if err := w.await(0); err != nil {
		return err
	}
	w.packet(w.next).Last = true
	if err := w.send(); err != nil {
		return err
	}
	if err := w.await(0); err != nil {
		return err
	}
	w.pipeline.Close()
	w.previous = w.block.IDWith(w.block.Stamp(), w.sent)
	w.pipeline, w.sent, w.acked = nil, 0, 0
	return nil
}

// Sync leaves the work to Close, which waits for every replica.
func (w *newFile) Sync() error { return nil }

func (w *newFile) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if errors.Is(w.err, fs.ErrClosed) {
		return w.err
	}
	close(w.closed)
	if w.err == nil && w.packet(w.next).Len() > 0 {
		w.err = w.send()
	}
	if w.err == nil && w.pipeline != nil {
		w.err = w.finishBlock()
	}
	if w.pipeline != nil {
		w.pipeline.Close()
	}
	err := w.err
	if w.err, w.pipeline = fs.ErrClosed, nil; err != nil {
		return err
	}
	return w.complete()
}

// complete asks again while the NameNode has yet to hear of the last block.
func (w *newFile) complete() error {
	request := about(w.path).AddText(2, w.dataNodes.Name).AddInt(4, w.id)
	if w.previous != nil {
		request = request.Add(3, w.previous)
	}
	for pause := time.Millisecond; pause < time.Minute; pause *= 2 {
		if response, err := w.call("complete", request); err != nil || response.Bool(1) {
			return err
		}
		if err := rpc.Sleep(w.ctx, pause); err != nil {
			return err
		}
	}
	return errors.New("the DataNodes did not report the file's last block")
}
