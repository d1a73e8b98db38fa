//go:build ignore

package hadoop

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/onesort/onesort/job"
)

// The files that Hadoop puts in every task's working directory.
const (
	programFile = "onesort"
	planFile    = "plan.json"
)

// utf8Locale lets a JVM pass on file names that are not ASCII.
const utf8Locale = "C.UTF-8"

type property struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

type configuration struct {
	Properties []property `xml:"property"`
}

// required are settings that the result depends on, whatever the site's are.
var required = []property{
	{"mapreduce.totalorderpartitioner.naturalorder", "false"}, // a trie is of no use for keys this alike
	{"mapreduce.output.fileoutputformat.compress", "false"},
	{"mapred.output.compress", "false"},
	{"mapreduce.fileoutputcommitter.marksuccessfuljobs", "true"},
	{"mapreduce.input.linerecordreader.line.maxlength", "2147483647"}, // longer lines are dropped
	{"mapreduce.map.failures.maxpercent", "0"},
	{"mapreduce.reduce.failures.maxpercent", "0"},
	{"mapreduce.job.output.key.comparator.class", "org.apache.hadoop.io.Text$Comparator"},
	{"mapreduce.map.env.LC_ALL", utf8Locale},
	{"stream.reduce.output", "keyonlytext"},    // or a row without a tab gains one
	{"stream.jobconf.truncate.limit", "20000"}, // the list of inputs may not fit in an environment variable
}

// checkSettings refuses those that would change what the tasks see or write.
func checkSettings(settings []string) error {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		i := slices.IndexFunc(required, func(p property) bool { return p.Name == name })
		if i >= 0 && required[i].Value == value {
			continue
		}
		if i >= 0 || strings.HasPrefix(name, "stream.") || name == "textinputformat.record.delimiter" {
			return fmt.Errorf("--cluster cannot go with -D %s", setting)
		}
	}
	return nil
}

// prepare writes the job's files to the local folder dir, and returns the
// arguments of "mapred".
func (c Cluster) prepare(dir string, j job.Job, p *plan, work *workDir) ([]string, error) {
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	planJSON, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	confXML, err := xml.Marshal(c.configure(j, p, work))
	if err != nil {
		return nil, err
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	fileURL := func(name string) string { return (&url.URL{Scheme: "file", Path: in(name)}).String() }
	err = errors.Join(
		os.Symlink(program, in(programFile)),
		os.WriteFile(in(planFile), planJSON, 0o600),
		os.WriteFile(in("job.xml"), confXML, 0o600),
		os.Mkdir(in("empty"), 0o700),
	)
	return []string{
		"streaming",
		"-conf", in("job.xml"),
		"-files", fileURL(programFile) + "," + fileURL(planFile),
		// Streaming insists on this flag, which has no way to spell a comma and
		// no room for many files. So the real inputs are in job.xml.
		"-input", "file://" + in("empty"),
		"-output", work.url(resultDir),
		"-mapper", "./" + programFile + " " + TaskCommand + " " + mapPhase,
		"-reducer", "./" + programFile + " " + TaskCommand + " " + reducePhase,
		"-partitioner", "org.apache.hadoop.mapred.lib.TotalOrderPartitioner",
	}, err
}

func (c Cluster) program() (string, error) {
	if c.Program != "" {
		return filepath.Abs(c.Program)
	}
	if runtime.GOOS != "linux" {
		return "", errors.New("--cluster sends this very program to the nodes, so it must be started on Linux")
	}
	return os.Executable()
}

// configure returns the job's settings, of which later ones override earlier.
func (c Cluster) configure(j job.Job, p *plan, work *workDir) configuration {
	var conf configuration
	set := func(name, value string) { conf.Properties = append(conf.Properties, property{name, value}) }
	set("mapreduce.job.name", "onesort")
	if j.Spill.Compress {
		set("mapreduce.map.output.compress", "true")
	}
	if j.SplitSize > 0 { // Streaming knows no largest split, only a wish for so many maps
		set("mapreduce.job.maps", strconv.FormatInt((p.storedBytes()-1)/j.SplitSize+1, 10))
	}
	leastSplit := int64(1)
	for _, setting := range c.Settings {
		name, value, _ := strings.Cut(setting, "=")
		set(name, value)
		if name == minSplitSetting || name == "mapred.min.split.size" {
			leastSplit, _ = strconv.ParseInt(value, 10, 64)
		}
	}

	var inputs []string
	for _, f := range p.Files {
		inputs = append(inputs, escape(escape(f.input.Name, `\*?[]{}`), `\,`)) // from globbing, then in a list
		leastSplit = max(leastSplit, f.leastSplit())
	}
	set("mapreduce.input.fileinputformat.inputdir", strings.Join(inputs, ","))
	set(minSplitSetting, strconv.FormatInt(leastSplit, 10))
	set("mapreduce.job.reduces", strconv.Itoa(p.Parts))
	set("mapreduce.totalorderpartitioner.path", work.url(cutsFile))
	conf.Properties = append(conf.Properties, required...)
	return conf
}

const minSplitSetting = "mapreduce.input.fileinputformat.split.minsize"

// leastSplit is the size of a first split that holds all lines above the rows,
// since only its mapper knows their numbers.
func (f file) leastSplit() int64 {
	if f.input.Compressed { // before Hadoop 3.3.5, splitting bzip2 can repeat rows (HADOOP-18321)
		return f.input.Size
	}
	const byteOrderMark = 3
	return int64(f.Form.Start) + byteOrderMark
}

func escape(text, special string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
