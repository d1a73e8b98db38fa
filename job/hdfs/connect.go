// Package hdfs lets a job read and write hdfs:// URLs.
//
//	var clusters hdfs.Clusters
//	defer clusters.Close()
//	j.Storage = clusters.Mounts()
//
// Like Hadoop's own client, it takes its settings from HADOOP_CONF_DIR and its
// user from HADOOP_USER_NAME. It refuses Kerberos, erasure coding and
// encryption zones by name.
package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/onesort/onesort/job/storage"
)

const (
	dialTimeout = 3 * time.Second
	idleTimeout = time.Minute // as long as Hadoop's client waits for a silent server
)

// Clusters shares one connection among the URLs of each cluster. Its zero value
// is ready, and it is safe for concurrent use.
type Clusters struct {
	// Timeout is how long a NameNode may take to give its first answer. Zero
	// means 8 seconds, which leaves time to pass over one that is down.
	Timeout time.Duration

	mu     sync.Mutex
	byHost map[string]*fileSystem
}

// Mounts returns mounts that know hdfs:// besides local paths.
func (c *Clusters) Mounts() storage.Mounts {
	return storage.Mounts{Schemes: map[string]func(context.Context, *url.URL) (storage.FS, error){"hdfs": c.Connect}}
}

// Connect returns the file system of the cluster that u names: by a NameNode's
// address, by a nameservice, or, with no host, as fs.defaultFS.
func (c *Clusters) Connect(ctx context.Context, u *url.URL) (storage.FS, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if fsys, ok := c.byHost[u.Host]; ok {
		return fsys, nil
	}
	conf, err := loadConfig()
	if err != nil {
		return nil, err
	}
	options, err := conf.clientOptions(u.Host)
	if err != nil {
		return nil, err
	}
	fsys := new(fileSystem)
	if fsys.umask, err = conf.umask(); err != nil {
		return nil, err
	}

	timeout := cmp.Or(c.Timeout, 8*time.Second)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v", timeout))
	defer cancel()
	if err := fsys.connect(ctx, options); err != nil {
		return nil, fmt.Errorf("cannot reach the NameNode at %s: %w", strings.Join(options.Addresses, " or "), err)
	}
	if c.byHost == nil {
		c.byHost = map[string]*fileSystem{}
	}
	c.byHost[u.Host] = fsys
	return fsys, nil
}

// Close ends every connection.
func (c *Clusters) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	for _, fsys := range c.byHost {
		err = errors.Join(err, fsys.client.Close())
	}
	c.byHost = nil
	return err
}

// connect makes a first call, since an open port does not prove a NameNode. The
// client takes no context, so its connections are closed if ctx ends meanwhile.
func (f *fileSystem) connect(ctx context.Context, options hdfs.ClientOptions) (err error) {
	failed, fail := context.WithCancel(context.Background())
	spare := context.AfterFunc(ctx, fail)
	options.DatanodeDialFunc = dial
	options.NamenodeDialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(failed, network, address)
		if err == nil {
			context.AfterFunc(failed, func() { conn.Close() })
		}
		return conn, err
	}

	if f.client, err = hdfs.NewClient(options); err == nil {
		f.defaults, err = f.client.ServerDefaults()
	}
	if !spare() {
		err = context.Cause(ctx)
	}
	if err != nil && f.client != nil {
		f.client.Close()
	}
	return explain(err)
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

// An impatientConn gives up on a peer that has gone silent.
type impatientConn struct{ net.Conn }

// Read closes the connection if it fails, or else a late answer could be taken
// for that of the next call.
func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(idleTimeout))
	n, err := c.Conn.Read(p)
	if err != nil {
		c.Close()
	}
	return n, err
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Write(p)
}

// explain replaces the name of a Java exception with what the server said.
func explain(err error) error {
	remote, ok := errors.AsType[remoteError](err)
	if !ok {
		return err
	}
	said, _, _ := strings.Cut(remote.Message(), "\n")
	if strings.Contains(said, "SIMPLE authentication is not enabled") {
		return errKerberos
	}
	return errors.New(cmp.Or(said, remote.Error()))
}

type remoteError interface {
	error
	hdfs.Error
}
