package cli

import (
	"strconv"
	"strings"

	"github.com/onesort/onesort/job/hdfs"
	"github.com/onesort/onesort/job/storage"
)

// mounts adds hdfs:// to the local file system. It takes the -D settings, which
// the job has checked.
func mounts(settings ...string) storage.Mounts {
	clusters := new(hdfs.Clusters)
	for _, setting := range settings {
		if value, ok := strings.CutPrefix(setting, "dfs.replication="); ok {
			clusters.Replication, _ = strconv.Atoi(strings.TrimSpace(value))
		}
	}
	return clusters.Mounts()
}
