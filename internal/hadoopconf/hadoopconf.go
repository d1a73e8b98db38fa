// Package hadoopconf reads Hadoop's XML settings by the rules of its
// Configuration class: includes, final settings and ${variables}.
package hadoopconf

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
)

// mostNesting bounds both includes and variables, either of which may refer to
// itself. It is Hadoop's limit for variables.
const mostNesting = 20

// A Conf holds settings by name. Its zero value has none.
type Conf struct{ properties map[string]property }

type property struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
	Final string `xml:"final"`
}

// Load reads those of the named files that exist in HADOOP_CONF_DIR, or else in
// HADOOP_HOME/etc/hadoop. A later setting replaces an earlier one that is not final.
func Load(files ...string) (Conf, error) {
	dir := os.Getenv("HADOOP_CONF_DIR")
	if home := os.Getenv("HADOOP_HOME"); dir == "" && home != "" {
		dir = filepath.Join(home, "etc", "hadoop")
	}
	c := Conf{map[string]property{}}
	if dir == "" {
		return c, nil
	}
	for _, name := range files {
		if _, err := os.Stat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := c.read(filepath.Join(dir, name), 0); err != nil {
			return Conf{}, err
		}
	}
	return c, nil
}

// An element is a <configuration>, or anything that can stand inside one.
type element struct {
	XMLName xml.Name
	property
	NameAttr  string    `xml:"name,attr"`
	ValueAttr string    `xml:"value,attr"`
	FinalAttr string    `xml:"final,attr"`
	Href      string    `xml:"href,attr"`
	Children  []element `xml:",any"`
}

func (c Conf) read(file string, depth int) error {
	if depth > mostNesting {
		return fmt.Errorf("%s includes itself", file)
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	decoder := xml.NewDecoder(f)
	decoder.CharsetReader = func(charset string, r io.Reader) (io.Reader, error) {
		encoding, _ := ianaindex.IANA.Encoding(charset)
		if encoding == nil {
			return nil, errors.ErrUnsupported
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	var root element
	if err := decoder.Decode(&root); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return c.add(root, file, depth)
}

func (c Conf) add(e element, file string, depth int) error {
	switch e.XMLName.Local {
	case "property":
		p := property{strings.TrimSpace(cmp.Or(e.Name, e.NameAttr)), cmp.Or(e.Value, e.ValueAttr), cmp.Or(e.Final, e.FinalAttr)}
		if p.Value != "" && c.properties[p.Name].Final != "true" {
			c.properties[p.Name] = p
		}
		return nil
	case "include":
		included := e.Href
		if u, err := url.Parse(included); err == nil && u.Scheme == "file" {
			included = u.Path
		}
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		if _, err := os.Stat(included); err == nil || len(e.Children) == 0 { // else on to its <fallback>
			return c.read(included, depth+1)
		}
	}
	for _, child := range e.Children {
		if err := c.add(child, file, depth); err != nil {
			return err
		}
	}
	return nil
}

// Get returns the first of the named settings that is set, with its variables
// expanded and no space around it. As in Hadoop, a variable that has no value,
// or refers to itself, stays as it is.
func (c Conf) Get(names ...string) string {
	for _, name := range names {
		if p, ok := c.properties[name]; ok {
			return strings.TrimSpace(c.expand(p.Value))
		}
	}
	return ""
}

// List returns the items of a setting that is a list with commas.
func (c Conf) List(name string) []string {
	return strings.Fields(strings.ReplaceAll(c.Get(name), ",", " "))
}

// variable matches only the innermost of nested variables.
var variable = regexp.MustCompile(`\$\{([^}$ ]+)\}`)

func (c Conf) expand(text string) string {
	for range mostNesting {
		at := variable.FindStringSubmatchIndex(text)
		if at == nil {
			break
		}
		value, ok := c.lookUp(text[at[2]:at[3]])
		if !ok || strings.Contains(value, text[at[0]:at[1]]) {
			break
		}
		text = text[:at[0]] + value + text[at[1]:]
	}
	return text
}

// lookUp knows settings, env.NAME with the shell's two kinds of default, and
// the Java properties that describe the user.
func (c Conf) lookUp(name string) (string, bool) {
	if name, ok := strings.CutPrefix(name, "env."); ok {
		name, fallback, hasFallback := strings.Cut(name, "-")
		name, alsoIfEmpty := strings.CutSuffix(name, ":")
		if value, ok := os.LookupEnv(name); ok && (value != "" || !alsoIfEmpty) {
			return value, true
		}
		return fallback, hasFallback
	}
	if name == "user.name" || name == "user.home" {
		if current, err := user.Current(); err == nil {
			return map[string]string{"user.name": current.Username, "user.home": current.HomeDir}[name], true
		}
	}
	p, ok := c.properties[name]
	return strings.TrimSpace(p.Value), ok
}
