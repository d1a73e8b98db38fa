//go:build unix

package storage

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// descriptorPath follows links from name, and returns the first path that stands
// for an open descriptor, such as /dev/fd/1 or /proc/7/fd/1, or "".
func descriptorPath(name string) string {
	const maxLinks = 40
	for range maxLinks {
		dir, base := filepath.Split(name)
		dir, err := OS{}.Resolve(dir + ".")
		if err != nil {
			break
		}
		if dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") && path.Base(dir) == "fd" {
			return join(dir, base)
		}
		if name, err = os.Readlink(join(dir, base)); err != nil {
			break
		}
		if !path.IsAbs(name) {
			name = join(dir, name)
		}
	}
	return ""
}

func isDescriptor(name string) bool { return descriptorPath(name) != "" }

// OpenDevice duplicates a descriptor of this process. Opened anew, its file
// would have a second position, and writes at one would overwrite the other's.
func (OS) OpenDevice(name string) (io.WriteCloser, error) {
	dir, base := path.Split(descriptorPath(name))
	self, _ := os.Readlink("/proc/self")
	number, err := strconv.Atoi(base)
	if own := dir == "/dev/fd/" || strings.HasPrefix(dir, "/proc/"+self+"/"); !own || err != nil {
		return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	}
	fd, err := unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
