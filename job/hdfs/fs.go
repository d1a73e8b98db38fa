package hdfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"path"
	"syscall"
	"time"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
)

// A fileSystem is one cluster's [storage.FS], for one job.
type fileSystem struct {
	*cluster
	ctx context.Context
}

// about starts a request whose first field is a path, as most are.
func about(name string) pb.Message { return pb.Message{}.AddText(1, path.Clean(name)) }

func (f fileSystem) Stat(name string) (fs.FileInfo, error) {
	info, err := f.stat(name)
	if err != nil {
		return nil, err
	}
	return info, nil
}

func (f fileSystem) stat(name string) (fileInfo, error) {
	response, err := f.call("getFileInfo", about(name))
	if err == nil && !response.Has(1) {
		err = fs.ErrNotExist
	}
	return fileInfo{path.Base(name), response.Get(1)}, err
}

func (f fileSystem) ReadDir(name string) (entries []fs.DirEntry, err error) {
	for entry, err := range f.ScanDir(name) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// ScanDir lists a folder a page at a time.
func (f fileSystem) ScanDir(name string) iter.Seq2[fs.DirEntry, error] {
	return func(yield func(fs.DirEntry, error) bool) {
		for after, more := "", true; more; {
			response, err := f.call("getListing", about(name).AddText(2, after).AddBool(3, false))
			if !response.Has(1) {
				yield(nil, cmp.Or(err, fs.ErrNotExist))
				return
			}
			listing := response.Get(1) // DirectoryListingProto
			for _, status := range listing.All(1) {
				if after = status.Text(2); after == "" { // a file lists itself, with no name
					yield(nil, syscall.ENOTDIR)
					return
				}
				if !yield(fs.FileInfoToDirEntry(fileInfo{after, status}), nil) {
					return
				}
			}
			more = listing.Int(2) > 0
		}
	}
}

func (f fileSystem) Mkdir(name string, like fs.FileInfo) error {
	if err := f.checkParent(name); err != nil {
		return err
	}
	if _, err := f.stat(name); err == nil { // the NameNode would not mind
		return fs.ErrExist
	}
	_, err := f.call("mkdirs", about(name).Add(2, f.permission(like, 0o777)).AddBool(3, false))
	return err
}

func (f fileSystem) Rename(from, to string) error {
	_, err := f.call("rename2", about(from).AddText(2, path.Clean(to)).AddBool(3, true))
	return err
}

func (f fileSystem) Remove(name string) error {
	response, err := f.call("delete", about(name).AddBool(2, false))
	if err == nil && !response.Bool(1) {
		return fs.ErrNotExist
	}
	return err
}

// permission returns an FsPermissionProto.
func (f fileSystem) permission(like fs.FileInfo, most fs.FileMode) pb.Message {
	mode := most &^ f.umask
	if like != nil {
		mode = like.Mode().Perm()
	}
	return pb.Message{}.AddInt(1, int64(mode))
}

// checkParent refuses a folder whose new files would inherit a layout that this
// package does not write.
func (f fileSystem) checkParent(name string) error {
	info, err := f.stat(path.Dir(path.Clean(name)))
	if err != nil {
		return err
	}
	return info.checkLayout()
}

// A fileInfo describes a file by its HdfsFileStatusProto.
type fileInfo struct {
	name   string
	status pb.Message
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) IsDir() bool        { return i.status.Int(1) == 1 }
func (i fileInfo) Size() int64        { return i.status.Int(3) }
func (i fileInfo) ModTime() time.Time { return time.UnixMilli(i.status.Int(7)) }
func (i fileInfo) Sys() any           { return nil }
func (i fileInfo) id() int64          { return i.status.Int(13) }

func (i fileInfo) Mode() fs.FileMode {
	mode := fs.FileMode(i.status.Get(4).Int(1)).Perm()
	if i.IsDir() {
		mode |= fs.ModeDir
	}
	return mode
}

// checkLayout refuses blocks that are not plain copies of a file's bytes.
func (i fileInfo) checkLayout() error {
	switch {
	case i.status.Has(17):
		return errors.New("erasure coding (" + i.status.Get(17).Text(1) + ") is not supported; use a replicated folder")
	case i.status.Has(15):
		return errEncryptionZone
	}
	return nil
}
