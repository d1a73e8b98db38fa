package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/onesort/onesort/internal/hadoopconf"
	"github.com/onesort/onesort/job/hdfs/internal/sasl"
)

// configure applies Hadoop's settings for the cluster that a URL's host names.
func (c *cluster) configure(host string) error {
	conf, err := hadoopconf.Load("core-site.xml", "hdfs-site.xml")
	if err != nil {
		return err
	}
	if host == "" {
		if host, err = defaultHost(conf); err != nil {
			return err
		}
	}
	c.nameNode.Addresses = nameNodes(conf, host)
	c.dataNodes.UseHostNames = strings.EqualFold(conf.Get("dfs.client.use.datanode.hostname"), "true")

	number := func(name string, fallback int64) int64 {
		n, parseErr := strconv.ParseInt(cmp.Or(conf.Get(name), fmt.Sprint(fallback)), 10, 32)
		if parseErr != nil || n < 0 {
			err = fmt.Errorf("%s=%s: want a whole number", name, conf.Get(name))
		}
		return n
	}
	c.replication = number("dfs.replication", 0)
	c.nameNode.Attempts = int(number("dfs.client.failover.max.attempts", 15))
	c.nameNode.ShortestPause = time.Duration(number("dfs.client.failover.sleep.base.millis", 500)) * time.Millisecond
	c.nameNode.LongestPause = time.Duration(number("dfs.client.failover.sleep.max.millis", 15000)) * time.Millisecond
	if err != nil {
		return err
	}
	if c.umask, err = parseUmask(cmp.Or(conf.Get("fs.permissions.umask-mode"), "022")); err != nil {
		return err
	}

	if !strings.EqualFold(conf.Get("hadoop.security.authentication"), "kerberos") {
		c.nameNode.User, err = userName()
		return err
	}
	protections := func(name string) []sasl.Protection {
		list, parseErr := sasl.ParseProtections(conf.List(name))
		if parseErr != nil {
			err = fmt.Errorf("%s: %w", name, parseErr)
		}
		return list
	}
	c.dataNodes.Protections = protections("dfs.data.transfer.protection")
	c.nameNode.Login = secureCluster{host, conf.Get("dfs.namenode.kerberos.principal"), protections("hadoop.rpc.protection")}.login
	return err
}

// userName returns the name under which files are read and written without Kerberos.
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

func defaultHost(conf hadoopconf.Conf) (string, error) {
	value := conf.Get("fs.defaultFS", "fs.default.name")
	host := strings.TrimSuffix(strings.TrimPrefix(value, "hdfs://"), "/")
	if strings.Contains(host, "${") {
		return "", fmt.Errorf("fs.defaultFS=%s holds a variable that has no value", value)
	}
	if host == "" || host == "local" || strings.Contains(host, "/") {
		return "", errors.New("the URL names no NameNode, and neither does fs.defaultFS in HADOOP_CONF_DIR")
	}
	return host, nil
}

// nameNodes returns the addresses behind a URL's host, and no other cluster's.
func nameNodes(conf hadoopconf.Conf, host string) (addresses []string) {
	for _, id := range conf.List("dfs.ha.namenodes." + host) {
		if address := conf.Get("dfs.namenode.rpc-address." + host + "." + id); address != "" {
			addresses = append(addresses, withPort(address))
		}
	}
	if addresses == nil {
		addresses = append(addresses, withPort(cmp.Or(conf.Get("dfs.namenode.rpc-address."+host), host)))
	}
	return addresses
}

func withPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return address + ":8020"
	}
	return address
}

var umaskClause = regexp.MustCompile(`^\s*([ugoa]*)([-+=])([rwx]*)\s*$`)

// parseUmask reads the octal form, which lists the permissions that are taken
// away, and the symbolic form, which lists those that are left.
func parseUmask(text string) (fs.FileMode, error) {
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask), nil
	}
	bits := func(letters string) (mode fs.FileMode) {
		for _, letter := range letters {
			mode |= map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}[letter]
		}
		return mode
	}
	var left fs.FileMode
	for clause := range strings.SplitSeq(text, ",") {
		parts := umaskClause.FindStringSubmatch(clause)
		if parts == nil {
			return 0, fmt.Errorf("fs.permissions.umask-mode=%s: want a form like 022 or u=rwx,g=rx,o=", text)
		}
		whose := bits(cmp.Or(parts[1], "a"))
		if left &^= whose; parts[2] != "-" { // in Hadoop, a clause replaces an earlier one for the same users
			left |= whose & bits(parts[3])
		}
	}
	return fs.ModePerm &^ left, nil
}
