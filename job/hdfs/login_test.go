package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// secureConfig reaches the cluster of "scripts/hadoop.sh --kerberos", or skips the test.
func secureConfig(t *testing.T, settings ...string) (keytab string) {
	if keytab = os.Getenv("ONESORT_TEST_KEYTAB"); keytab == "" {
		t.Skip("needs scripts/hadoop.sh --kerberos")
	}
	useConfig(t, append([]string{
		"hadoop.security.authentication=kerberos", "dfs.namenode.kerberos.principal=hadoop/_HOST@TEST", "dfs.data.transfer.protection=authentication",
	}, settings...)...)
	return keytab
}

func TestKerberosWithEachProtection(t *testing.T) {
	secureConfig(t)
	for _, protection := range []string{"authentication", "integrity", "privacy"} {
		t.Run(protection, func(t *testing.T) {
			secureConfig(t, "hadoop.rpc.protection="+protection, "dfs.data.transfer.protection="+protection)
			fsys, name := connect(t, activeNameNode), fmt.Sprint("/", protection, os.Getpid())
			data := randomBytes(blockSize + 1000)
			write(fsys, name, nil, data)
			wantContent(t, fsys, name, data)
		})
	}
}

func TestKerberosKeytabLogsInAsItsUser(t *testing.T) {
	site := os.Getenv("HADOOP_CONF_DIR")
	t.Setenv("KRB5KEYTAB", secureConfig(t))
	t.Setenv("KRB5PRINCIPAL", "alice")
	t.Setenv("HADOOP_USER_NAME", "hadoop") // which Kerberos overrules
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
	t.Setenv("HADOOP_CONF_DIR", site)
	fsys, dir := freshDir(t)
	if owner := hadoop(t, "fs", "-stat", "%u", dir); owner != "alice\n" {
		t.Errorf("the folder belongs to %q", owner)
	}
	if err := fsys.Mkdir("/tmp/hadoop-yarn/staging/history/done/mine", nil); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("in another user's folder, got %v", err)
	}
}

func TestKerberosDelegationToken(t *testing.T) {
	site := os.Getenv("HADOOP_CONF_DIR")
	secureConfig(t)
	t.Setenv("HADOOP_CONF_DIR", site)
	for _, format := range []string{"java", "protobuf"} {
		t.Run(format, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "tokens")
			hadoop(t, "org.apache.hadoop.security.token.DtUtilShell", "get", "hdfs://cluster", "-format", format, file)
			t.Setenv("HADOOP_TOKEN_FILE_LOCATION", file)
			t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
			for _, protection := range []string{"integrity", "privacy"} {
				secureConfig(t, "hadoop.rpc.protection="+protection, "dfs.namenode.rpc-address.cluster="+activeNameNode.Host)
				write(connect(t, realCluster(t)), fmt.Sprint("/", format, protection, os.Getpid()), nil, []byte("text"))
			}
		})
	}
}

func TestKerberosFailuresAreClear(t *testing.T) {
	keytab, cache := secureConfig(t), filepath.Join(t.TempDir(), "tickets")
	failsWith := func(text string) {
		t.Helper()
		_, err := new(Clusters).Connect(t.Context(), activeNameNode)
		wantError(t, err, text)
	}
	t.Setenv("KRB5CCNAME", cache)
	failsWith("run kinit")

	check(exec.Command("kinit", "-l", "2s", "-k", "-t", keytab, "alice").Run())
	time.Sleep(3 * time.Second)
	failsWith("the Kerberos ticket of alice expired at ")

	useConfig(t)
	failsWith("the cluster asks for Kerberos")
}

func TestErrorsQuoteNoCredential(t *testing.T) {
	useConfig(t, "hadoop.security.authentication=kerberos", "dfs.namenode.kerberos.principal=nn/_HOST")
	dir := t.TempDir()
	t.Setenv("KRB5_CONFIG", filepath.Join(dir, "krb5.conf"))
	t.Setenv("KRB5PRINCIPAL", "alice")
	check(os.WriteFile(os.Getenv("KRB5_CONFIG"), nil, 0o600))
	for variable, start := range map[string]string{
		"KRB5CCNAME": "\x05\x04", "KRB5KEYTAB": "\x05\x02\x00\x00\x01\x00", "HADOOP_TOKEN_FILE_LOCATION": "HDTS\x00",
	} {
		t.Run(variable, func(t *testing.T) {
			file := filepath.Join(dir, "file")
			check(os.WriteFile(file, []byte(start+"top secret"), 0o600))
			t.Setenv(variable, file)
			u := *activeNameNode
			u.Host = "localhost:0"
			_, err := new(Clusters).Connect(t.Context(), &u)
			if wantError(t, err, file+" is not a Kerberos"); strings.Contains(fmt.Sprint(err), "secret") {
				t.Errorf("the error quotes the file: %v", err)
			}
		})
	}
}
