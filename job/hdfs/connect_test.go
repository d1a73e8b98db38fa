package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func writeConfig(dir string, settings ...string) {
	var xml strings.Builder
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		fmt.Fprintf(&xml, "<property><name>%s</name><value>\n  %s\n</value></property>", name, value)
	}
	check(os.MkdirAll(dir, 0o700))
	check(os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte("<configuration>"+xml.String()+"</configuration>"), 0o600))
}

func useConfig(t *testing.T, settings ...string) {
	dir := t.TempDir()
	writeConfig(dir, settings...)
	t.Setenv("HADOOP_CONF_DIR", dir)
}

func TestNameNodesOfAHost(t *testing.T) {
	home := t.TempDir()
	writeConfig(filepath.Join(home, "etc", "hadoop"), "fs.defaultFS=hdfs://${site}/", "site=prod", "dfs.ha.namenodes.prod=a, b",
		"dfs.namenode.rpc-address.prod.a=one:1", "dfs.namenode.rpc-address.prod.b=two",
		"dfs.namenode.rpc-address.archive=three:3")
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Setenv("HADOOP_HOME", home)
	t.Setenv("HADOOP_USER_NAME", "etl")
	for host, want := range map[string][]string{
		"":          {"one:1", "two:8020"},
		"prod":      {"one:1", "two:8020"},
		"archive":   {"three:3"},
		"other":     {"other:8020"},
		"[::1]":     {"[::1]:8020"},
		"prod:9000": {"prod:9000"},
	} {
		var c cluster
		check(c.configure(host))
		if got := &c.nameNode; !slices.Equal(got.Addresses, want) || got.User != "etl" {
			t.Errorf("%q: got %q as %s, want %q", host, got.Addresses, got.User, want)
		}
	}
}

func TestUnusableSettings(t *testing.T) {
	for want, settings := range map[string][]string{
		"lack dfs.namenode.kerberos.principal": {"fs.defaultFS=hdfs://localhost:0", "hadoop.security.authentication=kerberos"},
		"a variable that has no value":         {"fs.defaultFS=hdfs://${nn}:8020"},
		"NameNode at localhost:0":              {"fs.default.name=localhost:0"},
		"dfs.replication=two":                  {"fs.defaultFS=hdfs://localhost:0", "dfs.replication=two"},
		"names no NameNode":                    {"fs.defaultFS=file:///"},
		"a form like 022":                      {"fs.defaultFS=hdfs://localhost:0", "fs.permissions.umask-mode=u=all"},
	} {
		useConfig(t, settings...)
		_, err := new(Clusters).Connect(t.Context(), &url.URL{Scheme: "hdfs"})
		wantError(t, err, want)
	}
}

func TestUmasks(t *testing.T) {
	for text, want := range map[string]fs.FileMode{"027": 0o027, "u=rwx,g=rx,o=": 0o027, "a=rx, u=rwx": 0o022, "u=rw": 0o177} {
		if got := must(parseUmask(text)); got != want {
			t.Errorf("%s: got %o, want %o", text, got, want)
		}
	}
}

func TestUnreachableNameNode(t *testing.T) {
	useConfig(t)
	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	u := &url.URL{Scheme: "hdfs", Host: silent.Addr().String()}

	_, err := (&Clusters{Timeout: 50 * time.Millisecond}).Connect(t.Context(), u)
	wantError(t, err, "cannot reach the NameNode at "+u.Host+": no answer in 50ms")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := new(Clusters).Connect(ctx, u); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}

	silent.Close()
	_, err = new(Clusters).Connect(t.Context(), u)
	wantError(t, err, "cannot reach the NameNode at "+u.Host)
	wantError(t, err, "refused")
}
