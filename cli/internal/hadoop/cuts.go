//go:build ignore

package hadoop

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/onesort/onesort/engines"
	"github.com/onesort/onesort/internal/rows"
)

// The sample is many short windows, so that it suits sorted input too. Of a
// compressed file only the top can be had cheaply.
const (
	windowsPerPart   = 32
	mostWindows      = 16 << 10
	keysPerWindow    = 32
	windowSize       = 16 << 10
	compressedWindow = 1 << 20
	parallelReads    = 16

	// longestCut keeps long keys from filling the partition file. The start of
	// a shuffle key never falls between two records of one key.
	longestCut = 1 << 10
)

// chooseCuts returns the rising shuffle keys at which every part but the first starts.
func (p *plan) chooseCuts(ctx context.Context) ([][]byte, error) {
	var cuts [][]byte
	if !p.Hash && p.Parts > 1 {
		sample, err := p.sample(ctx)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(sample, bytes.Compare)
		for part := 1; part < p.Parts && len(sample) > 0; part++ {
			cuts = append(cuts, sample[part*len(sample)/p.Parts])
		}
		cuts = slices.CompactFunc(cuts, bytes.Equal)
	}
	// A part's number takes the keys hashed to it. After range cuts that were
	// too few to go round, it makes an empty part.
	for part := len(cuts) + 1; part < p.Parts; part++ {
		cuts = append(cuts, appendNumber(nil, int64(part)))
	}
	return cuts, nil
}

// sample returns shuffle keys from each file in proportion to its size.
func (p *plan) sample(ctx context.Context) ([][]byte, error) {
	windowsPerByte := float64(min(windowsPerPart*p.Parts, mostWindows)) / float64(p.storedBytes())
	byFile := make([][][]byte, len(p.Files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for rank, f := range p.Files {
		group.Go(func() (err error) {
			byFile[rank], err = p.sampleFile(ctx, rank, windowsPerByte*float64(f.input.Size))
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(byFile...), err
}

func (p *plan) sampleFile(ctx context.Context, rank int, windows float64) ([][]byte, error) {
	f := p.Files[rank]
	r, err := f.input.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	start, wanted := int64(f.Form.Start), int(math.Ceil(windows*keysPerWindow))
	section := r.Section()
	if section == nil {
		if _, err := io.CopyN(io.Discard, r, start); err != nil {
			return nil, err
		}
		text, err := io.ReadAll(io.LimitReader(r, compressedWindow))
		return p.keysIn(text, place{file: rank}, wanted), err
	}

	var keys [][]byte
	size := section.Size() - start
	count := min(int64(math.Ceil(windows)), size/windowSize+1)
	for i := range count {
		offset := start + size/count*i
		text, err := io.ReadAll(io.NewSectionReader(section, offset, windowSize))
		if err != nil {
			return nil, err
		}
		at := place{file: rank}
		if i > 0 {
			text, at.split = text[bytes.IndexAny(text, "\r\n")+1:], offset
		}
		keys = append(keys, p.keysIn(text, at, wanted/int(count))...)
	}
	return keys, nil
}

// keysIn returns the shuffle keys of n records spread over the whole lines of
// text. Bad rows are left for the mappers to report.
func (p *plan) keysIn(text []byte, at place, n int) [][]byte {
	text = text[:bytes.LastIndexAny(text, "\r\n")+1]
	b := engines.Batch{KeyType: p.Order.KeyType, Data: slices.Grow(text, rows.Slack)}
	new(rows.Parser).Parse(p.Files[at.file].Form, &b, 0, len(text), func(rows.BadRow) bool { return true })
	if b.Len() == 0 {
		return nil
	}
	keys := make([][]byte, n)
	for i := range keys {
		row := i * b.Len() / n
		key := p.appendGroup(nil, b.Record(row))
		if reducers[p.Reduce] == nil { // a hot key may then be shared among parts
			at.line = int64(row)
			key = at.append(key)
		}
		keys[i] = bytes.Clone(key[:min(len(key), longestCut)])
	}
	return keys
}

// partitionFile returns cuts as TotalOrderPartitioner reads them: the keys of
// an uncompressed SequenceFile of Text and NullWritable.
func partitionFile(cuts [][]byte) []byte {
	data := []byte("SEQ\x06")
	data = appendText(data, []byte("org.apache.hadoop.io.Text"))
	data = appendText(data, []byte("org.apache.hadoop.io.NullWritable"))
	data = append(data, 0, 0, 0, 0, 0, 0)    // no compression of either kind, no metadata
	data = append(data, make([]byte, 16)...) // a sync marker, which may be anything
	for _, cut := range cuts {
		key := appendText(nil, cut)
		data = binary.BigEndian.AppendUint32(data, uint32(len(key))) // of the record
		data = binary.BigEndian.AppendUint32(data, uint32(len(key)))
		data = append(data, key...)
	}
	return data
}

// appendText serialises a Text: its length as a vint, and its bytes.
func appendText(dst, text []byte) []byte {
	n := uint32(len(text))
	if n <= math.MaxInt8 {
		return append(append(dst, byte(n)), text...)
	}
	size := (bits.Len32(n) + 7) / 8
	dst = append(dst, byte(-112-size))
	dst = append(dst, binary.BigEndian.AppendUint32(nil, n)[4-size:]...)
	return append(dst, text...)
}
