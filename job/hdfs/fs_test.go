package hdfs

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/onesort/onesort/job/storage"
	"github.com/onesort/onesort/job/storage/storagetest"
)

// realCluster returns the URL of the HDFS of scripts/hadoop.sh, or skips the test.
func realCluster(t *testing.T) *url.URL {
	root := os.Getenv("ONESORT_TEST_HDFS")
	if root == "" {
		t.Skip("needs scripts/hadoop.sh")
	}
	return must(url.Parse(root))
}

// activeNameNode reaches that HDFS with no settings.
var activeNameNode = &url.URL{Scheme: "hdfs", Host: "localhost:9000"}

func connect(t *testing.T, u *url.URL) storage.FS {
	clusters := new(Clusters)
	t.Cleanup(func() { clusters.Close() })
	return must(clusters.Connect(t.Context(), u))
}

func freshDir(t *testing.T) (storage.FS, string) {
	fsys, dir := connect(t, realCluster(t)), "/"+t.Name()+rand.Text()
	check(fsys.Mkdir(dir, nil))
	return fsys, dir
}

// blockSize is that of the test cluster.
const blockSize = 4 << 20

// randomBytes never repeats, so that a test can find its own blocks on disk.
func randomBytes(size int) []byte {
	data := make([]byte, size)
	must(rand.Read(data))
	return data
}

func hadoop(t *testing.T, args ...string) string {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.Command("hadoop", args...)
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("hadoop %q: %v\n%s", args, err, &log)
	}
	return string(out)
}

func write(fsys storage.FS, name string, like fs.FileInfo, data []byte) {
	f := must(fsys.Create(name, like))
	must(f.Write(data))
	check(errors.Join(f.Sync(), f.Close()))
}

func TestHadoopReadsInParallelAcrossBlocks(t *testing.T) {
	fsys, dir := freshDir(t)
	data := randomBytes(2 * blockSize)
	write(fsys, dir+"/large", nil, data)
	large := must(fsys.Open(dir + "/large"))
	defer large.Close()

	var readers sync.WaitGroup
	for offset := 0; offset < len(data); offset += 700_001 {
		readers.Go(func() {
			want := data[offset:min(offset+1<<20, len(data))]
			got := make([]byte, len(want))
			if _, err := large.ReadAt(got, int64(offset)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("wrong bytes at %d: %v", offset, err)
			}
		})
	}
	readers.Wait()

	write(fsys, dir+"/small", nil, data[:40])
	small := must(fsys.Open(dir + "/small"))
	defer small.Close()
	if err := iotest.TestReader(small, data[:40]); err != nil {
		t.Error(err)
	}
}

func TestHadoopKeepsTheContractOfFS(t *testing.T) {
	if err := storagetest.TestFS(freshDir(t)); err != nil {
		t.Error(err)
	}
}

func TestHadoopSetsReplication(t *testing.T) {
	_, dir := freshDir(t)
	write(connect(t, realCluster(t)), dir+"/site", nil, []byte("a"))
	clusters := &Clusters{Replication: 3}
	defer clusters.Close()
	write(must(clusters.Connect(t.Context(), realCluster(t))), dir+"/asked", nil, []byte("a"))
	if got := hadoop(t, "fs", "-stat", "%r", dir+"/site", dir+"/asked"); got != "2\n3\n" {
		t.Errorf("the files have %q replicas", got)
	}
}

func TestHadoopHonoursUserAndPermissions(t *testing.T) {
	fsys, dir := freshDir(t)
	useConfig(t, "fs.permissions.umask-mode=u=rwx,go=")
	write(connect(t, activeNameNode), dir+"/private", nil, nil)
	write(fsys, dir+"/like", must(fsys.Stat(dir+"/private")), nil)
	if mode := must(fsys.Stat(dir + "/like")).Mode(); mode != 0o600 {
		t.Errorf("got mode %v", mode)
	}

	t.Setenv("HADOOP_USER_NAME", "guest")
	if err := connect(t, activeNameNode).Mkdir(dir+"/guest", nil); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("another user got %v", err)
	}
}

func TestHadoopPassesOverADeadNameNode(t *testing.T) {
	realCluster(t)
	dead := must(net.Listen("tcp", "127.0.0.1:0"))
	dead.Close()
	useConfig(t, "dfs.ha.namenodes.pair=a,b",
		"dfs.namenode.rpc-address.pair.a="+dead.Addr().String(), "dfs.namenode.rpc-address.pair.b="+activeNameNode.Host)
	if _, err := connect(t, &url.URL{Scheme: "hdfs", Host: "pair"}).Stat("/"); err != nil {
		t.Error(err)
	}
}

func TestHadoopErasureCodingIsRefused(t *testing.T) {
	fsys, dir := freshDir(t)
	hadoop(t, "org.apache.hadoop.hdfs.tools.ECAdmin", "-setPolicy", "-path", dir)
	hadoop(t, "fs", "-touchz", dir+"/coded")
	_, err := fsys.Open(dir + "/coded")
	wantError(t, err, "erasure coding")
	_, err = fsys.Create(dir+"/new", nil)
	wantError(t, err, "erasure coding")
	wantError(t, fsys.Mkdir(dir+"/sub", nil), "erasure coding")
}
