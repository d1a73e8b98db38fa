package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const defaultPort = "8020"

var errKerberos = errors.New("the cluster asks for Kerberos, which is not supported")

// userName returns the name under which files are read and written.
func userName() (string, error) {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name, nil
	}
	current, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("set HADOOP_USER_NAME: %w", err)
	}
	return current.Username, nil
}

// A config holds the settings in Hadoop's XML files.
type config hadoopconf.HadoopConf

func loadConfig() (config, error) {
	dir := os.Getenv("HADOOP_CONF_DIR")
	if home := os.Getenv("HADOOP_HOME"); dir == "" && home != "" {
		dir = filepath.Join(home, "etc", "hadoop")
	}
	if dir == "" {
		return nil, nil
	}
	conf, err := hadoopconf.Load(dir)
	for name, value := range conf {
		conf[name] = strings.TrimSpace(value)
	}
	return config(conf), err
}

func (c config) clientOptions(host string) (options hdfs.ClientOptions, err error) {
	options = hdfs.ClientOptionsFromConf(hadoopconf.HadoopConf(c))
	if options.KerberosClient != nil {
		return options, errKerberos
	}
	if options.Addresses, err = c.nameNodes(host); err != nil {
		return options, err
	}
	options.User, err = userName()
	return options, err
}

// nameNodes returns the addresses behind a URL's host, and no other cluster's.
func (c config) nameNodes(host string) ([]string, error) {
	if host == "" {
		rest, _ := strings.CutPrefix(cmp.Or(c["fs.defaultFS"], c["fs.default.name"]), "hdfs://")
		if host = strings.TrimSuffix(rest, "/"); host == "" || strings.Contains(host, "/") {
			return nil, errors.New("the URL names no NameNode, and neither does fs.defaultFS in HADOOP_CONF_DIR")
		}
	}

	var addresses []string
	for id := range strings.SplitSeq(c["dfs.ha.namenodes."+host], ",") {
		if address := c["dfs.namenode.rpc-address."+host+"."+strings.TrimSpace(id)]; address != "" {
			addresses = append(addresses, withPort(address))
		}
	}
	if addresses == nil {
		addresses = append(addresses, withPort(cmp.Or(c["dfs.namenode.rpc-address."+host], host)))
	}
	return addresses, nil
}

func withPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return address + ":" + defaultPort
	}
	return address
}

func (c config) umask() (fs.FileMode, error) {
	const name = "fs.permissions.umask-mode"
	mask, err := strconv.ParseUint(cmp.Or(c[name], "022"), 8, 9)
	if err != nil {
		return 0, fmt.Errorf("%s=%s: want an octal number, such as 022", name, c[name])
	}
	return fs.FileMode(mask), nil
}
