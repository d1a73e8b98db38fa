//go:build !amd64

package buckets

var lookUp, search = lookUpPortably, searchPortably
