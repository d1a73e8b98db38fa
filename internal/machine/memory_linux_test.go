package machine

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
)

const rootVariable = "ONESORT_TEST_ROOT"

// TestMain doubles as a child process that sees only a made-up /proc and /sys.
func TestMain(m *testing.M) {
	root := os.Getenv(rootVariable)
	if root == "" {
		os.Exit(m.Run())
	}
	if err := syscall.Chroot(root); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Print(DefaultMemory())
}

func TestDefaultMemoryFollowsTheCgroup(t *testing.T) {
	for version, files := range map[string]map[string]string{
		"v1": {
			"proc/self/cgroup":    "4:memory:/job\n",
			"proc/self/mountinfo": "1 0 0:1 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",

			"sys/fs/cgroup/memory/job/memory.limit_in_bytes": "268435456\n",
		},
		"v2, limited by a parent": {
			"proc/self/cgroup":    "0::/pod/job\n",
			"proc/self/mountinfo": "1 0 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",

			"sys/fs/cgroup/pod/memory.max":     "268435456\n",
			"sys/fs/cgroup/pod/job/memory.max": "max\n",
		},
	} {
		t.Run(version, func(t *testing.T) {
			if got := defaultMemoryUnder(t, files); got != "134217728" {
				t.Errorf("got %s, want 128 MiB", got)
			}
		})
	}
}

func defaultMemoryUnder(t *testing.T, files map[string]string) string {
	root, tree := t.TempDir(), fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(root, tree); err != nil {
		t.Fatal(err)
	}
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), rootVariable+"="+root)
	out, err := child.Output()
	if strings.Contains(string(out), syscall.EPERM.Error()) {
		t.Skip("only root may change a process's root folder")
	}
	if err != nil {
		t.Fatal(err, string(out))
	}
	return string(out)
}
