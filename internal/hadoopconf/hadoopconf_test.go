package hadoopconf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(t *testing.T, files map[string]string) (Conf, error) {
	dir := t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", dir)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load("core-site.xml", "absent.xml", "hdfs-site.xml")
}

func TestSettingsAreReadAsHadoopReadsThem(t *testing.T) {
	t.Setenv("PORT", "9000")
	t.Setenv("EMPTY", "")
	conf, err := load(t, map[string]string{
		"core-site.xml": `<?xml version="1.0" encoding="ISO-8859-1"?>
			<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
			<property><name> owner </name><value> Ren` + "\xe9" + `e </value></property>
			<property><name>fs</name><value>hdfs://${nn.${site}}:${env.PORT}</value></property>
			<property><name>fixed</name><value>first</value><final>true</final></property>
			<property name="site" value="replaced"/>
			<property name="defaults" value="${env.NO_SUCH:-a}${env.EMPTY:-b}${env.EMPTY-c}${env.NO_SUCH-d}"/>
			<property name="unbound" value="${nothing}"/>
			<property name="loop" value="x${loop}"/>
			<xi:include href="hosts.xml"/>
			<xi:include href="absent.xml"><xi:fallback><property name="spare" value="used"/></xi:fallback></xi:include>
			</configuration>`,
		"hosts.xml":     `<property><name>nn.east</name><value>one</value></property>`,
		"hdfs-site.xml": `<configuration><property name="site" value="east"/><property name="fixed" value="second"/></configuration>`,
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"owner": "Renée", "fs": "hdfs://one:9000", "fixed": "first", "defaults": "abd",
		"unbound": "${nothing}", "loop": "x${loop}", "spare": "used", "unset": "",
	} {
		if got := conf.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`<configuration><include href="core-site.xml"/></configuration>`: "core-site.xml includes itself",
		`<configuration><include href="gone.xml"/></configuration>`:      "gone.xml",
		`<configuration><property>`:                                      "core-site.xml: XML syntax error",
		`<?xml version="1.0" encoding="martian"?><configuration/>`:       "martian",
	} {
		if _, err := load(t, map[string]string{"core-site.xml": text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
