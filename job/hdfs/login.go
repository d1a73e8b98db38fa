package hdfs

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/onesort/onesort/job/hdfs/internal/pb"
	"github.com/onesort/onesort/job/hdfs/internal/rpc"
	"github.com/onesort/onesort/job/hdfs/internal/sasl"
)

// A secureCluster is one that asks for Kerberos. Credentials are found by the
// same environment variables that Hadoop's own client reads.
type secureCluster struct {
	host        string // as in the URL
	principal   string // of its NameNodes
	protections []sasl.Protection
}

func (c secureCluster) login(address string) (*rpc.Login, error) {
	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); file != "" { // as in a task, which has no ticket
		tokens, err := readTokens(file)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(tokens, func(t token) bool { return t.isFor(c.host, address) }); i >= 0 {
			user := base64.StdEncoding.EncodeToString(tokens[i].identifier)
			return &rpc.Login{Method: "TOKEN", Mechanism: sasl.Digest(user, tokens[i].password, "/default", c.protections)}, nil
		}
	}

	if c.principal == "" {
		return nil, errors.New("the settings ask for Kerberos, but lack dfs.namenode.kerberos.principal")
	}
	user, err := kerberosUser()
	if err != nil {
		return nil, err
	}
	defer user.Destroy()
	host, _, _ := net.SplitHostPort(address)
	service, _, _ := strings.Cut(strings.Replace(c.principal, "_HOST", strings.ToLower(host), 1), "@")
	mechanism, err := sasl.Kerberos(user, service, c.protections)
	if err != nil {
		return nil, fmt.Errorf("cannot get a Kerberos ticket for %s: %w", service, err)
	}
	return &rpc.Login{Method: "KERBEROS", Mechanism: mechanism}, nil
}

func kerberosUser() (*client.Client, error) {
	conf, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return nil, fmt.Errorf("cannot read the Kerberos settings: %w", err)
	}
	if file := os.Getenv("KRB5KEYTAB"); file != "" {
		name, realm, _ := strings.Cut(os.Getenv("KRB5PRINCIPAL"), "@")
		if name == "" {
			return nil, errors.New("KRB5KEYTAB is set, so KRB5PRINCIPAL must name the user")
		}
		keys := keytab.New()
		if err := readSecret(file, "keytab", keys.Unmarshal); err != nil {
			return nil, err
		}
		return client.NewWithKeytab(name, cmp.Or(realm, conf.LibDefaults.DefaultRealm), keys, conf, client.DisablePAFXFAST(true)), nil
	}

	file := strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())), "FILE:")
	cache := new(credentials.CCache)
	if err := readSecret(file, "ticket cache", cache.Unmarshal); err != nil {
		return nil, fmt.Errorf("%w; run kinit with a cache of type FILE, or set KRB5KEYTAB and KRB5PRINCIPAL", err)
	}
	for _, ticket := range cache.GetEntries() {
		if strings.HasPrefix(ticket.Server.PrincipalName.PrincipalNameString(), "krbtgt/") && time.Now().After(ticket.EndTime) {
			return nil, fmt.Errorf("the Kerberos ticket of %s expired at %s; run kinit",
				ticket.Client.PrincipalName.PrincipalNameString(), ticket.EndTime.Format(time.RFC3339))
		}
	}
	return client.NewFromCCache(cache, conf, client.DisablePAFXFAST(true))
}

// readSecret hides why parse failed, because the library's errors quote the file.
// The library panics if a file is cut short.
func readSecret(file, kind string, parse func([]byte) error) (err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("cannot read the Kerberos %s: %w", kind, err)
	}
	defer func() {
		if recover() != nil || err != nil {
			err = fmt.Errorf("%s is not a Kerberos %s", file, kind)
		}
	}()
	return parse(data)
}

// A token is what Hadoop gives a job's tasks in place of the user's ticket.
type token struct {
	identifier, password []byte
	kind, service        string
}

func (t token) isFor(nameservice, address string) bool {
	if t.kind != "HDFS_DELEGATION_TOKEN" {
		return false
	}
	if t.service == "ha-hdfs:"+nameservice || t.service == address {
		return true
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	return err == nil && t.service == resolved.String()
}

// readTokens reads either format of Hadoop's Credentials class.
func readTokens(file string) (tokens []token, err error) {
	err = readSecret(file, "token file", func(data []byte) error {
		if rest, ok := bytes.CutPrefix(data, []byte("HDTS\x01")); ok {
			list, _ := pb.CutDelimited(rest) // CredentialsProto
			for _, entry := range list.All(1) {
				t := entry.Get(2)
				tokens = append(tokens, token{t.Get(1), t.Get(2), t.Text(3), t.Text(4)})
			}
			return nil
		}
		data, ok := bytes.CutPrefix(data, []byte("HDTS\x00"))
		if !ok {
			return pb.ErrMalformed
		}
		take := func(n int) (taken []byte) {
			taken, data = data[:n:len(data)], data[n:]
			return taken
		}
		number := func() (n int) { // a vint: one byte, or minus 112 minus the count of those that follow
			first := int(int8(take(1)[0]))
			if first >= 0 {
				return first
			}
			for _, b := range take(-112 - first) {
				n = n<<8 | int(b)
			}
			return n
		}
		field := func() []byte { return take(number()) }
		for range number() {
			field() // the alias
			tokens = append(tokens, token{field(), field(), string(field()), string(field())})
		}
		return nil
	})
	return tokens, err
}
