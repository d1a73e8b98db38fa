package hdfs

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/onesort/onesort/job/storage"
)

// order has Cluster.java stop or start a daemon, and waits until it has.
func order(command ...any) {
	conn := must(net.Dial("tcp", "localhost:9999"))
	defer conn.Close()
	must(fmt.Fprintln(conn, command...))
	if answer := must(io.ReadAll(conn)); string(answer) != "ok" {
		panic(fmt.Sprint("the cluster could not ", command))
	}
}

func readAll(fsys storage.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, must(f.Stat()).Size())
	_, err = f.ReadAt(data, 0)
	return data, err
}

func wantContent(t *testing.T, fsys storage.FS, name string, want []byte) {
	t.Helper()
	if got, err := readAll(fsys, name); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s does not hold what was written: %v", name, err)
	}
}

// replicaFiles finds, by DataNode, the files on disk of the block that starts with these bytes.
func replicaFiles(start []byte) map[int]string {
	files := map[int]string{}
	for node := range 3 {
		dir := filepath.Join(os.Getenv("HADOOP_SCRATCH"), fmt.Sprint("data", node))
		check(filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
			if f, err := os.Open(name); err == nil {
				defer f.Close()
				if head, _ := io.ReadAll(io.LimitReader(f, 16)); bytes.Equal(head, start[:16]) {
					files[node] = name
				}
			}
			return nil
		}))
	}
	return files
}

func flipBit(file string, offset int) {
	data := must(os.ReadFile(file))
	data[offset] ^= 1
	check(os.WriteFile(file, data, 0o600))
}

func TestHadoopDamagedReplicaIsPassedOver(t *testing.T) {
	fsys, dir := freshDir(t)
	data := randomBytes(1 << 20)
	write(fsys, dir+"/f", nil, data)
	replicas := replicaFiles(data)
	if len(replicas) != 2 {
		t.Fatalf("found the replicas %v", replicas)
	}
	for node, file := range replicas { // whichever is read first is damaged, each in another place
		flipBit(file, 100_000+node*300_000)
	}
	wantContent(t, fsys, dir+"/f", data)

	for _, file := range replicas {
		flipBit(file, 5000)
	}
	useConfig(t, "dfs.client.failover.sleep.base.millis=1")
	_, err := readAll(connect(t, activeNameNode), dir+"/f")
	wantError(t, err, "does not match its checksum")
}

func TestHadoopFileThatIsBeingWrittenIsRefused(t *testing.T) {
	fsys, dir := freshDir(t)
	w := must(fsys.Create(dir+"/f", nil))
	data := randomBytes(blockSize + 1<<20)
	must(w.Write(data))
	_, err := readAll(fsys, dir+"/f")
	wantError(t, err, "still open for writing")
	check(w.Close())
	wantContent(t, fsys, dir+"/f", data)
}

func TestHadoopOutlivesADataNode(t *testing.T) {
	fsys, dir := freshDir(t)
	data := randomBytes(6 * blockSize)
	write(fsys, dir+"/old", nil, data[blockSize:])
	r := must(fsys.Open(dir + "/old"))
	defer r.Close()
	head := must(io.ReadAll(io.LimitReader(r, 1000)))

	// With three replicas every file loses a node, at the start or further down its
	// pipeline. The last has nothing left to write but the end of its block.
	clusters := &Clusters{Replication: 3}
	defer clusters.Close()
	var writers []storage.NewFile
	for i := range 6 {
		writers = append(writers, must(must(clusters.Connect(t.Context(), realCluster(t))).Create(fmt.Sprint(dir, "/", i), nil)))
		must(writers[i].Write(data[:3<<20]))
	}
	order("stop-datanode", 1)
	defer order("start-datanode", 1)

	if rest, err := io.ReadAll(r); err != nil || !bytes.Equal(append(head, rest...), data[blockSize:]) {
		t.Errorf("the read went wrong: %v", err)
	}
	for i, w := range writers {
		want := data[:3<<20+(len(writers)-1-i)*1_000_000]
		_, err := w.Write(want[3<<20:])
		if err = errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		wantContent(t, fsys, fmt.Sprint(dir, "/", i), want)
	}
	write(fsys, dir+"/new", nil, data) // the NameNode still offers the dead node
	if hadoop(t, "fs", "-cat", dir+"/0", dir+"/new") != string(data[:3<<20+5_000_000])+string(data) {
		t.Error("Hadoop reads other bytes than were written")
	}
}

func TestHadoopFollowsAFailover(t *testing.T) {
	fsys, dir := freshDir(t)
	data := randomBytes(3 * blockSize)
	w := must(fsys.Create(dir+"/draft", nil))
	must(w.Write(data[:blockSize+1]))

	done := make(chan struct{})
	go func() {
		defer close(done)
		order("failover")
	}()
	defer func() {
		<-done
		order("failover") // back again
		write(connect(t, realCluster(t)), dir+"/after", nil, data)
	}()
	for name, going := dir+"/draft", true; going; { // a change must be made just once, even if its answer is lost
		select {
		case <-done:
			going = false
		default:
		}
		check(errors.Join(fsys.Mkdir(name+".d", nil), fsys.Rename(name+".d", name+".e"), fsys.Remove(name+".e")))
	}
	must(w.Write(data[blockSize+1:]))
	check(errors.Join(w.Close(), fsys.Rename(dir+"/draft", dir+"/result")))
	wantContent(t, fsys, dir+"/result", data)
}

// A proxy stands before the cluster, and watches what its DataNodes send.
type proxy struct {
	sent    atomic.Int64 // bytes of data
	packets int          // after this many, a connection is closed; 0 for never
}

// start returns the URL of a NameNode whose answers name the proxy's ports.
func (p *proxy) start(t *testing.T) *url.URL {
	relay := func(port, to int, down func(client io.Writer, server *bufio.Reader)) {
		listener := must(net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)))
		t.Cleanup(func() { listener.Close() })
		go func() {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				server := must(net.Dial("tcp", fmt.Sprint("127.0.0.1:", to)))
				go func() { _, _ = io.Copy(server, client); server.Close() }()
				go func() { down(client, bufio.NewReader(server)); client.Close() }()
			}
		}()
	}
	portField := func(port int) string { return string(binary.AppendUvarint([]byte{4 << 3}, uint64(port))) }
	var ports []string
	for node := range 3 {
		relay(9760+node, 9860+node, p.relayBlocks)
		ports = append(ports, portField(9860+node), portField(9760+node))
	}
	relay(9700, 9000, func(client io.Writer, server *bufio.Reader) {
		for size, err := server.Peek(4); err == nil; size, err = server.Peek(4) {
			answer, _ := io.ReadAll(io.LimitReader(server, 4+int64(binary.BigEndian.Uint32(size))))
			_, _ = strings.NewReplacer(ports...).WriteString(client, string(answer))
		}
	})
	return &url.URL{Scheme: "hdfs", Host: "127.0.0.1:9700"}
}

func (p *proxy) relayBlocks(client io.Writer, server *bufio.Reader) {
	for packets := 0; p.packets == 0 || packets < p.packets; {
		head, err := server.Peek(6)
		if err != nil {
			return
		}
		size := 1 + int64(head[0]) // of the answer to a request
		if head[0] == 0 {          // a packet
			size = 2 + int64(binary.BigEndian.Uint32(head)) + int64(binary.BigEndian.Uint16(head[4:]))
			packets++
		}
		p.sent.Add(size)
		if _, err := io.CopyN(client, server, size); err != nil {
			return
		}
	}
}

func TestHadoopSendsEachByteAboutOnce(t *testing.T) {
	fsys, dir := freshDir(t)
	data := randomBytes(3 * blockSize)
	write(fsys, dir+"/f", nil, data)
	var p proxy
	f := must(connect(t, p.start(t)).Open(dir + "/f"))
	defer f.Close()
	const piece = 300_001
	for offset := len(data) / piece * piece; offset >= 0; offset -= piece {
		must(f.ReadAt(make([]byte, min(piece, len(data)-offset)), int64(offset)))
	}
	if sent := p.sent.Load(); sent < int64(len(data)) || sent > int64(len(data))*102/100 {
		t.Errorf("%d bytes were sent for %d", sent, len(data))
	}
}

func TestHadoopDataNodeClosesBetweenPackets(t *testing.T) {
	fsys, dir := freshDir(t)
	data := randomBytes(1 << 20)
	write(fsys, dir+"/f", nil, data)
	u := (&proxy{packets: 2}).start(t)
	wantContent(t, connect(t, u), dir+"/f", data)

	ctx, cancel := context.WithCancel(t.Context())
	clusters := new(Clusters)
	defer clusters.Close()
	f := must(must(clusters.Connect(ctx, u)).Open(dir + "/f"))
	cancel()
	if _, err := f.ReadAt(data, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}

func TestHadoopCreatesNearAnotherFile(t *testing.T) {
	fsys, dir := freshDir(t)
	const blocks = 4
	data := randomBytes(blocks * blockSize)
	write(fsys, dir+"/large", nil, data)
	for i := range int64(blocks) {
		block := data[i*blockSize:]
		w := must(fsys.(fileSystem).CreateNear(fmt.Sprint(dir, "/", i), dir+"/large", i*blockSize, (i+1)*blockSize))
		must(w.Write(block[1:100]))
		check(w.Close())
		if got, want := slices.Sorted(maps.Keys(replicaFiles(block[1:]))), slices.Sorted(maps.Keys(replicaFiles(block))); !slices.Equal(got, want) {
			t.Errorf("the file is on the nodes %v, and block %d on %v", got, i, want)
		}
	}
}
