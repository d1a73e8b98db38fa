package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// DefaultShape is the shape most like real goods-visit files.
const DefaultShape = "zipf"

// A Shape is a kind of data set.
type Shape struct {
	Name  string
	About string // one line, for help texts

	// Header is the line above the first row of a CSV shape. Without one,
	// each row is an id, a tab and a number.
	Header string

	line func(dst []byte, r row) []byte // appends a row without its line end
}

// Ext returns the suffix for a file of this shape: ".csv" or ".tsv".
func (s Shape) Ext() string {
	if s.Header != "" {
		return ".csv"
	}
	return ".tsv"
}

// pairs returns a shape whose rows are an id, a tab and a key.
func pairs(name, about string, id func([]byte, row) []byte, key func(row) int64) Shape {
	return Shape{name, about, "", func(dst []byte, r row) []byte { return appendInt(append(id(dst, r), '\t'), key(r)) }}
}

var shapes = []Shape{
	pairs("zipf", "7-digit ids and long-tailed clicks, like real visits", goodsID, longTail),
	pairs("uniform", "keys across int32", goodsID, anyInt32),
	pairs("few", "16 distinct keys", goodsID, fewKeys),
	pairs("equal", "one key", goodsID, oneKey),
	pairs("sorted", "keys in rising order, four rows to a key", goodsID, rising),
	pairs("reversed", "keys in falling order, four rows to a key", goodsID, falling),
	pairs("nearly-sorted", "sorted, but for one row in a hundred", goodsID, nearlyRising),
	pairs("hot", "70% of the rows on one key", goodsID, hotKey),
	pairs("int64", "keys across int64", goodsID, anyInt64),
	pairs("clustered", "keys in 16 narrow clusters across int64", goodsID, clustered),
	pairs("drift", "keys from a window that moves up through the file", goodsID, drifting),
	pairs("sku", "ids of 8 to 66 bytes with shared prefixes", skuID, longTail),
	pairs("url", "URLs as ids", urlID, longTail),
	pairs("chinese", "Chinese product names as ids", chineseID, longTail),
	pairs("wide", "rows of 200 bytes", wideID, sixDigits),
	pairs("visits", "a raw log of visits to 10,000 goods: id and Unix time", visitedID, visitTime),
	{"floats", "zipf with its clicks written as 5.0, as pandas does", "", floatLine},
	{"quoted", "zipf as CSV with every field quoted", quotedHeader, quotedLine},
	{"catalog", "a shop's catalog as CSV: id, title, brand, price, date and clicks", catalogHeader, catalogLine},
	{"log", "a wide CSV log of visits, with goods_id, category and price", logHeader, logLine},
}

// Shapes returns every shape, the default first.
func Shapes() []Shape { return slices.Clone(shapes) }

func shapeNamed(name string) (Shape, error) {
	var names []string
	for _, shape := range shapes {
		if shape.Name == cmp.Or(name, DefaultShape) {
			return shape, nil
		}
		names = append(names, shape.Name)
	}
	return Shape{}, fmt.Errorf("unknown shape %q: choose from %s", name, strings.Join(names, ", "))
}
