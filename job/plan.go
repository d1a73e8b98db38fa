package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/input"
	"github.com/onesort/onesort/internal/layout"
	"github.com/onesort/onesort/internal/scan"
	"github.com/onesort/onesort/internal/shuffle"
	"github.com/onesort/onesort/internal/tasks"
	"github.com/onesort/onesort/job/storage"
)

func init() {
	tasks.New = func(ctx context.Context, j any) (tasks.Plan, error) { return j.(Job).newPlan(ctx) }
	tasks.Load = func(data []byte, resources any) (tasks.Runner, error) { return loadPlan(data, resources.(Job)) }
}

const (
	// mapSize is the usual input of a map task. It is eight of Hadoop's splits,
	// since a task would otherwise take longer to start than to run.
	mapSize = 1024 * mib

	// A file counts for more than its size if it must be decoded, and for the time
	// that it takes to open.
	decodingCost = 4
	openingCost  = 256 * kib
)

// A plan is a job cut into tasks for a cluster. Map tasks read ranges of the
// input in order, and deal their records to the reduce tasks. Each of those runs
// the job's usual pipeline on its records.
//
// The exported fields reach the tasks, as JSON. The program that reads it is
// the one that wrote it.
type plan struct {
	Args     [][]byte // the job's flags, which need not be UTF-8
	Layout   layout.State
	Shares   []share // of each map task
	Reducers int
	Cuts     []shuffle.Cut
	Records  int64 // an estimate, if there are cuts

	job     Job
	files   *storage.Listing
	output  *storage.OutputDir
	badRows *storage.Output
}

// A share is what one map task reads.
type share struct {
	Pieces   []piece
	From, To float64 // where it lies in the whole input, between 0 and 1
}

// A piece holds the lines that start in a range of a file. To is 0 for a whole file.
type piece struct {
	Name     string
	Size     int64 // of the file
	From, To int64
	Quoted   bool // the file's fields could hold line ends
}

// label names a piece in messages, whose line numbers count from its start.
func (p piece) label() string {
	if p.From == 0 {
		return p.Name
	}
	return fmt.Sprintf("%s (from byte %d)", p.Name, p.From)
}

func (j Job) newPlan(ctx context.Context) (_ *plan, err error) {
	if err := cmp.Or(j.Validate(), j.checkForCluster()); err != nil {
		return nil, err
	}
	p := &plan{job: j, Reducers: max(j.Partitions, 1)}
	if j.Limit != nil || j.Rank { // a row's place then depends on all the other rows
		p.Reducers = 1
	}
	for _, arg := range j.Args(Result, Destination) {
		p.Args = append(p.Args, []byte(arg))
	}
	defer func() {
		if err != nil {
			p.Abort()
			err = j.withRemedy(err)
		}
	}()

	if p.files, err = j.list(ctx, storage.ListOptions{Result: j.OutputDir + "/", BadRows: j.BadRows}); err != nil {
		return nil, err
	}
	if p.files.Stored < 0 {
		return nil, errors.New("a cluster cannot read a stream")
	}
	if p.output, err = j.Storage.CreateDir(ctx, j.OutputDir, j.Overwrite, storage.WriteOptions{Compression: j.partSuffix()}); err != nil {
		return nil, err
	}
	if j.BadRows != "" {
		if p.badRows, err = j.Storage.Create(ctx, j.BadRows, storage.WriteOptions{}); err != nil {
			return nil, err
		}
	}

	in := j.newInput(ctx, p.files)
	defer in.Close()
	if err := p.shareOut(ctx, in); err != nil {
		return nil, err
	}
	if p.Reducers > 1 && !j.hashed() {
		err = p.chooseCuts(in)
	}
	p.Layout = in.layout.State()
	return p, err
}

// checkForCluster refuses what cannot reach a task, or needs the inputs side by side.
func (j Job) checkForCluster() error {
	switch {
	case j.Merge:
		return j.Errorf("a cluster cannot do --merge; leave it out, and the inputs are sorted to the same result")
	case j.Engine != nil:
		return j.Errorf("a cluster chooses its own engine, so it takes no --engine")
	case j.Map != nil || j.reducerName() == layout.Custom:
		return errors.New("a cluster cannot run a map or reduce function of your own")
	}
	return nil
}

// shareOut reads the top of every file, which settles the layout as a local run
// would, and gives the map tasks equal shares.
func (p *plan) shareOut(ctx context.Context, in *Input) error {
	seekable := make([]bool, p.files.Len())
	forms, err := input.Forms(ctx, len(seekable), func(i int) input.File {
		f := in.file(i)
		open := f.Open
		f.Open = func(ctx context.Context) (input.Reader, error) {
			r, err := open(ctx)
			seekable[i] = err == nil && r.Section() != nil
			return r, err
		}
		return f
	}, in.config())
	if err != nil {
		return err
	}

	usual := cmp.Or(p.job.SplitSize, mapSize)
	costs, total := make([]int64, len(forms)), int64(0)
	for i := range forms {
		if costs[i] = p.files.At(i).Size; !seekable[i] {
			costs[i] *= decodingCost
		}
		costs[i] = max(costs[i], min(openingCost, usual))
		total += costs[i]
	}
	maps := max((total-1)/usual+1, 1)
	if p.job.SplitSize == 0 { // the usual size is no limit, so a little more input need not be another task
		maps = max((total+usual/2)/usual, 1)
	}
	if maps > MaxPartitions {
		return p.job.Errorf("the job would have %d map tasks, more than the limit of %d; raise --split-size", maps, MaxPartitions)
	}
	each := (total-1)/maps + 1

	var done int64 // the cost of the pieces so far
	current := share{}
	add := func(part piece, cost int64) {
		current.Pieces = append(current.Pieces, part)
		full := (done+cost)/each > done/each
		if done += cost; full || done == total {
			current.To = float64(done) / float64(total)
			p.Shares, current = append(p.Shares, current), share{From: current.To}
		}
	}
	for i, f := range forms {
		file := p.files.At(i)
		part := piece{Name: file.Name, Size: file.Size, Quoted: f.Quoting != scan.NoQuotes}
		for seekable[i] && !f.Multiline && part.From+each-done%each < file.Size {
			part.To = part.From + each - done%each
			add(part, part.To-part.From)
			part.From, part.To = part.To, file.Size
		}
		add(part, costs[i]-part.From)
	}
	if len(p.Shares) == 0 { // reducers wait for some map
		p.Shares = []share{{}}
	}
	return nil
}

// chooseCuts samples many short stretches of the input, which suits sorted input too.
func (p *plan) chooseCuts(in *Input) error {
	const stretchSize, oneIn = 4 * kib, 8
	stretches := clamp(64*int64(p.Reducers), 256, 16<<10)
	perKey := oneIn * max(float64(p.files.Stored)/float64(stretches*stretchSize), 1) // records that each sampled key stands for

	var sample engines.Batch
	var records float64
	err := in.source.Sample(int(stretches), stretchSize, func(at input.Stretch, b *engines.Batch) error {
		sample.KeyType = b.KeyType
		for r := range b.Records() {
			for records += at.Scale; float64(sample.Len())*perKey < records; {
				sample.Append(engines.Record{Int: r.Int, Text: r.Text[:min(len(r.Text), shuffle.LongestCut+1)]})
			}
		}
		return nil
	})
	p.Records = int64(records)
	p.Cuts = shuffle.ChooseCuts(&sample, in.layout.Order(), p.Reducers, p.job.Reduce != nil)
	return err
}

func (p *plan) Maps() int               { return len(p.Shares) }
func (p *plan) Reduces() int            { return p.Reducers }
func (p *plan) Encode() ([]byte, error) { return json.Marshal(p) }

func (p *plan) Input(task int) (name string, from, to int64) {
	end := func(p piece) int64 { return cmp.Or(p.To, p.Size) }
	largest := slices.MaxFunc(append([]piece{{}}, p.Shares[task].Pieces...), func(a, b piece) int {
		return cmp.Compare(end(a)-a.From, end(b)-b.From)
	})
	return largest.Name, largest.From, end(largest)
}

func (p *plan) Abort() {
	if p.badRows != nil {
		p.badRows.Abort()
	}
	if p.output != nil {
		p.output.Abort()
	}
	if p.files != nil {
		p.files.Close()
	}
}
