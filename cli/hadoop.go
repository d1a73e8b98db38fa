package cli

import (
	"github.com/onesort/onesort/job/hdfs"
	"github.com/onesort/onesort/job/storage"
)

// mounts adds hdfs:// to the local file system.
func mounts() storage.Mounts { return new(hdfs.Clusters).Mounts() }
