package storage

import (
	"errors"
	"io/fs"
	"strings"
)

var errHive = errors.New("this folder is part of a Hive transactional table, whose base and delta folders overlap, " +
	"so rows could be repeated; export the table's rows, or name the folders to read")

// checkNotHive refuses a folder that a search has found, if it is named like
// base_0000005 or delta_0000001_0000004_0000. Only Hive's metastore knows which
// of those are current.
func checkNotHive(p place, entry fs.DirEntry) error {
	if entry.Type().IsRegular() {
		return nil
	}
	words := strings.Split(strings.TrimPrefix(entry.Name(), "delete_"), "_")
	isWriteID := func(i int) bool { return i < len(words) && len(words[i]) >= 7 && isDigits(words[i]) }
	if isWriteID(1) && (words[0] == "base" || words[0] == "delta" && isWriteID(2)) {
		return named(p.String(), errHive)
	}
	return nil
}

func isDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }
