package hadoop

import (
	"cmp"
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

	"github.com/onesort/onesort/internal/hadoopconf"
	"github.com/onesort/onesort/internal/tasks"
	"github.com/onesort/onesort/job"
)

// The files that Hadoop puts in every task's working directory.
const (
	programFile = "onesort"
	planFile    = "plan.json"
	confFile    = "job.xml"
)

// utf8Locale lets a JVM pass on file names that are not ASCII.
const utf8Locale = "C.UTF-8"

// quickJVM suits a JVM that only moves bytes. The optimising compiler and a
// parallel collector would cost it more CPU time than they save.
const quickJVM = "-XX:+IgnoreUnrecognizedVMOptions -XX:TieredStopAtLevel=1"

type property struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

type configuration struct {
	Properties []property `xml:"property"`
}

func (c *configuration) set(name string, value any) {
	c.Properties = append(c.Properties, property{name, fmt.Sprint(value)})
}

// get returns the last value that was set under any of the names.
func (c *configuration) get(names ...string) string {
	for _, p := range slices.Backward(c.Properties) {
		if slices.Contains(names, p.Name) {
			return p.Value
		}
	}
	return ""
}

// required are settings that the result depends on, whatever the site's are.
var required = []property{
	{"mapreduce.fileoutputcommitter.marksuccessfuljobs", "true"},
	{"mapreduce.map.failures.maxpercent", "0"},
	{"mapreduce.reduce.failures.maxpercent", "0"},
	{"mapreduce.job.output.key.comparator.class", "org.apache.hadoop.io.BytesWritable$Comparator"},
	{"mapreduce.partition.binarypartitioner.left.offset", "0"},
	{"mapreduce.partition.binarypartitioner.right.offset", strconv.Itoa(routeSize - 1)},
	{"mapreduce.map.env.LC_ALL", utf8Locale},
	{"mapreduce.reduce.env.LC_ALL", utf8Locale},
	{"stream.map.output", "rawbytes"},
	{"stream.reduce.input", "rawbytes"},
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
func (c Cluster) prepare(dir string, j job.Job, plan tasks.Plan, work *workDir) ([]string, error) {
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	conf, err := c.configure(j, plan, work)
	if err != nil {
		return nil, err
	}
	planJSON, err := plan.Encode()
	if err != nil {
		return nil, err
	}
	confXML, err := xml.Marshal(conf)
	if err != nil {
		return nil, err
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	fileURL := func(name string) string { return (&url.URL{Scheme: "file", Path: in(name)}).String() }
	err = errors.Join(
		os.Symlink(program, in(programFile)),
		os.WriteFile(in(planFile), planJSON, 0o600),
		os.WriteFile(in(confFile), confXML, 0o600),
		os.Mkdir(in("empty"), 0o700),
	)
	return []string{
		"streaming",
		"-conf", in(confFile),
		"-files", fileURL(programFile) + "," + fileURL(planFile),
		// Streaming insists on this flag, which has no way to spell a comma. So
		// the real input is in the settings.
		"-input", "file://" + in("empty"),
		"-output", work.url(resultDir),
		"-lazyOutput", // the tasks write their own files
		"-mapper", "./" + programFile + " " + TaskCommand + " " + mapPhase,
		"-reducer", "./" + programFile + " " + TaskCommand + " " + reducePhase,
		"-partitioner", "org.apache.hadoop.mapred.lib.BinaryPartitioner",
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
func (c Cluster) configure(j job.Job, plan tasks.Plan, work *workDir) (*configuration, error) {
	site, err := hadoopconf.Load("core-site.xml", "mapred-site.xml")
	if err != nil {
		return nil, err
	}
	conf := new(configuration)
	conf.set("mapreduce.job.name", "onesort")
	conf.set("mapreduce.task.io.sort.factor", 100) // so that a map's spills are merged in one pass
	if j.Spill.Compress {
		conf.set("mapreduce.map.output.compress", true)
	}
	for _, setting := range c.Settings {
		name, value, _ := strings.Cut(setting, "=")
		conf.set(name, value)
	}
	current := func(names ...string) string { return cmp.Or(conf.get(names...), site.Get(names...)) }

	for _, phase := range []string{mapPhase, reducePhase} {
		memory, options := "mapreduce."+phase+".memory.mb", "mapreduce."+phase+".java.opts"
		container, err := strconv.Atoi(cmp.Or(current(memory, "mapred.job."+phase+".memory.mb"), "-1"))
		if container < 0 {
			container = defaultContainer
		}
		if err != nil || container < leastContainer {
			return nil, fmt.Errorf("--cluster needs -D %s=%d or more", memory, leastContainer)
		}
		heap := max(container/4, leastHeap)
		conf.set(memory, container)
		conf.set(options, fmt.Sprintf("%s %s -XX:ActiveProcessorCount=1 -Xms%dm -Xmx%[3]dm",
			cmp.Or(current(options, "mapred."+phase+".child.java.opts"), current("mapred.child.java.opts")), quickJVM, heap))
		conf.set("onesort."+phase+".memory.mb", container-heap-jvmOverhead)
		if phase == mapPhase {
			conf.set("mapreduce.task.io.sort.mb", min(heap/4, 100))
		}
	}
	const masterOptions = "yarn.app.mapreduce.am.command-opts"
	conf.set(masterOptions, cmp.Or(current(masterOptions), "-Xmx1024m")+" "+quickJVM)

	conf.set("mapreduce.input.fileinputformat.inputdir", escape(escape(work.url(mapsDir), `\*?[]{}`), `\,`)) // from globbing, then in a list
	conf.set("mapreduce.input.fileinputformat.split.minsize", 1<<20)                                         // one map for each file
	conf.set("mapreduce.job.reduces", plan.Reduces())
	conf.set("mapreduce.job.hdfs-servers", strings.Join(origins(j), ",")) // for which tasks get tokens
	conf.set("onesort.failures", work.url(failuresDir))
	conf.Properties = append(conf.Properties, required...)
	return conf, nil
}

// A container holds both the JVM and this program, which gets most of it. All are in MiB.
const (
	defaultContainer = 1024
	leastContainer   = 384
	leastHeap        = 160
	jvmOverhead      = 160 // besides its heap
)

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
