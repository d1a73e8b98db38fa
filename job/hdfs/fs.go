package hdfs

import (
	"errors"
	"io/fs"
	"path"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/onesort/onesort/job/storage"
)

// A fileSystem is one cluster's [storage.FS].
type fileSystem struct {
	client   *hdfs.Client
	defaults hdfs.ServerDefaults
	umask    fs.FileMode
}

func (f *fileSystem) Stat(name string) (fs.FileInfo, error) {
	info, err := f.client.Stat(path.Clean(name))
	return info, explain(err)
}

func (f *fileSystem) ReadDir(name string) ([]fs.DirEntry, error) {
	infos, err := f.client.ReadDir(path.Clean(name))
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, explain(err)
}

func (f *fileSystem) Open(name string) (storage.File, error) {
	name = path.Clean(name)
	first, err := f.client.Open(name)
	if err != nil {
		return nil, explain(err)
	}
	if err := checkLayout(first.Stat()); err != nil {
		return nil, err
	}
	return &file{fsys: f, name: name, info: first.Stat(), idle: []*cursor{{reader: first}}}, nil
}

func (f *fileSystem) Create(name string, like fs.FileInfo) (storage.NewFile, error) {
	name = path.Clean(name)
	if err := f.checkParent(name); err != nil {
		return nil, err
	}
	w, err := f.client.CreateFile(name, f.defaults.Replication, f.defaults.BlockSize, f.mode(like, 0o666))
	if err != nil {
		return nil, explain(err)
	}
	return newFile{w}, nil
}

func (f *fileSystem) Mkdir(name string, like fs.FileInfo) error {
	name = path.Clean(name)
	if err := f.checkParent(name); err != nil {
		return err
	}
	return explain(f.client.Mkdir(name, f.mode(like, 0o777)))
}

func (f *fileSystem) Rename(from, to string) error {
	return explain(f.client.Rename(path.Clean(from), path.Clean(to)))
}

func (f *fileSystem) Remove(name string) error {
	return explain(f.client.Remove(path.Clean(name)))
}

func (f *fileSystem) mode(like fs.FileInfo, most fs.FileMode) fs.FileMode {
	if like != nil {
		return like.Mode().Perm()
	}
	return most &^ f.umask
}

// checkParent refuses a folder whose new files would inherit a layout that the
// client does not write.
func (f *fileSystem) checkParent(name string) error {
	info, err := f.Stat(path.Dir(name))
	if err != nil {
		return err
	}
	return checkLayout(info)
}

// checkLayout refuses blocks that are not plain copies of a file's bytes, which
// the client would take them for.
func checkLayout(info fs.FileInfo) error {
	switch s := status(info); {
	case s.GetEcPolicy() != nil:
		return errors.New("erasure coding (" + s.GetEcPolicy().GetName() + ") is not supported; use a replicated folder")
	case s.GetFileEncryptionInfo() != nil:
		return errors.New("encryption zones are not supported")
	}
	return nil
}

func status(info fs.FileInfo) *hdfs.FileStatus { return info.Sys().(*hdfs.FileStatus) }

type newFile struct{ writer *hdfs.FileWriter }

func (f newFile) Write(p []byte) (int, error) {
	if len(p) == 0 { // the client would start a block, and HDFS never completes an empty one
		return 0, nil
	}
	n, err := f.writer.Write(p)
	return n, explain(err)
}

// Sync leaves the work to Close, which waits for every replica.
func (f newFile) Sync() error { return nil }

// Close asks again while the NameNode has yet to hear of the last block.
func (f newFile) Close() error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := f.writer.Close()
		if !hdfs.IsErrReplicating(err) || pause > idleTimeout/2 {
			return explain(err)
		}
		time.Sleep(pause)
	}
}
