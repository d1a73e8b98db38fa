// Package hdfs lets a job read and write hdfs:// URLs.
//
//	var clusters hdfs.Clusters
//	defer clusters.Close()
//	j.Storage = clusters.Mounts()
//
// Like Hadoop's own client, it takes its settings from HADOOP_CONF_DIR, and its
// user from HADOOP_USER_NAME or from Kerberos. It checks every byte against its
// checksum, and outlives the loss of a DataNode and a failover of the NameNode.
// It refuses erasure coding, encryption zones, and files that are still being written.
//
// It speaks Hadoop's protocols itself, because the one Go library for them can
// return the bytes of a damaged replica with no error.
package hdfs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
	"github.com/onesort/onesort/job/hdfs/internal/rpc"
	"github.com/onesort/onesort/job/hdfs/internal/transfer"
	"github.com/onesort/onesort/job/storage"
)

// Clusters shares one connection among the URLs of each cluster. Its zero value
// is ready, and it is safe for concurrent use.
type Clusters struct {
	// Timeout is how long a cluster's NameNodes may take to give a first answer.
	// Zero means 8 seconds, which leaves time to pass over one that is down.
	Timeout time.Duration

	// Replication is the number of copies of each new file. Zero means
	// dfs.replication, or else the NameNode's default.
	Replication int

	mu     sync.Mutex
	byHost map[string]*cluster
}

// A cluster is what all the files of one HDFS share.
type cluster struct {
	nameNode  rpc.Client
	dataNodes transfer.Client

	umask                  fs.FileMode
	replication, blockSize int64
}

// Mounts returns mounts that know hdfs:// besides local paths.
func (c *Clusters) Mounts() storage.Mounts {
	return storage.Mounts{Schemes: map[string]func(context.Context, *url.URL) (storage.FS, error){"hdfs": c.Connect}}
}

// Connect returns the file system of the cluster that u names: by a NameNode's
// address, by a nameservice, or, with no host, as fs.defaultFS. Once ctx ends,
// its reads and writes fail, but it can still rename and remove files.
func (c *Clusters) Connect(ctx context.Context, u *url.URL) (storage.FS, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.byHost[u.Host]; ok {
		return fileSystem{known, ctx}, nil
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	f := fileSystem{new(cluster), ctx}
	f.nameNode.FirstTimeout = cmp.Or(c.Timeout, 8*time.Second)
	f.dataNodes.Name = "onesort-" + rand.Text()
	if err := f.configure(u.Host); err != nil {
		return nil, err
	}
	response, err := f.call("getServerDefaults", nil)
	if err != nil {
		f.nameNode.Close()
		return nil, err
	}
	defaults := response.Get(1) // FsServerDefaultsProto
	f.blockSize = defaults.Int(1)
	f.replication = cmp.Or(int64(c.Replication), f.replication, defaults.Int(4))
	if defaults.Bool(6) {
		f.dataNodes.EncryptionKey = func(ctx context.Context) (pb.Message, error) {
			response, err := f.nameNode.Call(ctx, "getDataEncryptionKey", nil)
			return response.Get(1), err
		}
	}
	if c.byHost == nil {
		c.byHost = map[string]*cluster{}
	}
	c.byHost[u.Host] = f.cluster
	return f, nil
}

// Close ends every connection.
func (c *Clusters) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.byHost {
		known.nameNode.Close()
		known.dataNodes.Close()
	}
	c.byHost = nil
	return nil
}

var errEncryptionZone = errors.New("encryption zones are not supported")

// exceptions holds the errors that stand for Java's exceptions.
var exceptions = map[string]error{
	"FileNotFoundException":                 fs.ErrNotExist,
	"FileAlreadyExistsException":            fs.ErrExist,
	"AlreadyBeingCreatedException":          fs.ErrExist,
	"AccessControlException":                fs.ErrPermission,
	"PathIsNotEmptyDirectoryException":      syscall.ENOTEMPTY,
	"UnknownCryptoProtocolVersionException": errEncryptionZone,
}

// call calls a method of ClientNamenodeProtocol.proto.
func (f fileSystem) call(method string, request pb.Message) (pb.Message, error) {
	response, err := f.nameNode.Call(f.ctx, method, request)
	if remote, ok := errors.AsType[*rpc.Error](err); ok {
		if strings.Contains(remote.Message, "SIMPLE authentication is not enabled") {
			return nil, errors.New("the cluster asks for Kerberos; set HADOOP_CONF_DIR to the folder with its settings")
		}
		return nil, cmp.Or(exceptions[remote.Class], err)
	}
	return response, err
}
