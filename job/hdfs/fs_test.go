package hdfs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/onesort/onesort/job/storage"
)

// realCluster returns the URL of the HDFS of scripts/hadoop.sh, or skips the test.
func realCluster(t *testing.T) *url.URL {
	root := os.Getenv("ONESORT_TEST_HDFS")
	if root == "" {
		t.Skip("needs scripts/hadoop.sh")
	}
	return must(url.Parse(root))
}

func connect(t *testing.T, u *url.URL) storage.FS {
	clusters := new(Clusters)
	t.Cleanup(func() { clusters.Close() })
	return must(clusters.Connect(t.Context(), u))
}

func freshDir(t *testing.T) (storage.FS, string) {
	fsys, dir := connect(t, realCluster(t)), fmt.Sprintf("/%s-%d", t.Name(), os.Getpid())
	check(fsys.Mkdir(dir, nil))
	return fsys, dir
}

func write(fsys storage.FS, name string, like fs.FileInfo, data []byte) {
	f := must(fsys.Create(name, like))
	must(f.Write(data))
	check(errors.Join(f.Sync(), f.Close()))
}

func TestHadoopReadsInParallelAcrossBlocks(t *testing.T) {
	fsys, dir := freshDir(t)
	data := make([]byte, 8<<20) // ends where a block does
	must(rand.NewChaCha8([32]byte{}).Read(data))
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
	fsys, dir := freshDir(t)
	write(fsys, dir+"/a", nil, []byte("old"))
	write(fsys, dir+"/b", nil, []byte("newer"))
	_, missing := fsys.Stat(dir + "/none")
	_, orphan := fsys.Create(dir+"/none/a", nil)
	_, taken := fsys.Create(dir+"/a", nil)
	if !errors.Is(missing, fs.ErrNotExist) || !errors.Is(orphan, fs.ErrNotExist) || !errors.Is(taken, fs.ErrExist) || fsys.Remove(dir) == nil {
		t.Errorf("got %v; %v; %v; or removed a full folder", missing, orphan, taken)
	}

	f := must(fsys.Open(dir + "/a"))
	defer f.Close()
	check(fsys.Rename(dir+"/b", dir+"/a"))
	if opened, now := must(f.Stat()).Size(), must(fsys.Stat(dir+"/a")).Size(); opened != 3 || now != 5 {
		t.Errorf("the open file has %d bytes and its successor %d", opened, now)
	}
}

func TestHadoopHonoursUserAndPermissions(t *testing.T) {
	fsys, dir := freshDir(t)
	useConfig(t, "fs.permissions.umask-mode=077")
	write(connect(t, realCluster(t)), dir+"/private", nil, nil)
	write(fsys, dir+"/like", must(fsys.Stat(dir+"/private")), nil)
	if mode := must(fsys.Stat(dir + "/like")).Mode(); mode != 0o600 {
		t.Errorf("got mode %v", mode)
	}

	t.Setenv("HADOOP_USER_NAME", "guest")
	if err := connect(t, realCluster(t)).Mkdir(dir+"/guest", nil); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("another user got %v", err)
	}
}

func TestHadoopPassesOverADeadNameNode(t *testing.T) {
	live, dead := realCluster(t), must(net.Listen("tcp", "127.0.0.1:0"))
	dead.Close()
	useConfig(t, "dfs.ha.namenodes.pair=a,b",
		"dfs.namenode.rpc-address.pair.a="+dead.Addr().String(), "dfs.namenode.rpc-address.pair.b="+live.Host)
	if _, err := connect(t, &url.URL{Scheme: "hdfs", Host: "pair"}).Stat("/"); err != nil {
		t.Error(err)
	}
}

func TestHadoopErasureCodingIsRefused(t *testing.T) {
	fsys, dir := freshDir(t)
	script := `hadoop org.apache.hadoop.hdfs.tools.ECAdmin -setPolicy -path "$0" && hadoop fs -touchz "$0/coded"`
	if log, err := exec.Command("sh", "-c", script, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	_, err := fsys.Open(dir + "/coded")
	wantError(t, err, "erasure coding")
	_, err = fsys.Create(dir+"/new", nil)
	wantError(t, err, "erasure coding")
	wantError(t, fsys.Mkdir(dir+"/sub", nil), "erasure coding")
}
