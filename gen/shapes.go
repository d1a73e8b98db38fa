package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// DefaultShape is the shape most like real goods-visit files.
const DefaultShape = "zipf"

// A Shape is a kind of data set. Each of its rows is an id, a tab and a number.
type Shape struct {
	Name  string
	About string // one line, for help texts

	id  func(dst []byte, r row) []byte
	key func(r row) int64
}

var shapes = []Shape{
	{"zipf", "7-digit ids and long-tailed clicks, like real visits", goodsID, longTail},
	{"uniform", "keys across int32", goodsID, anyInt32},
	{"few", "16 distinct keys", goodsID, fewKeys},
	{"equal", "one key", goodsID, oneKey},
	{"sorted", "keys in rising order, four rows to a key", goodsID, rising},
	{"reversed", "keys in falling order, four rows to a key", goodsID, falling},
	{"nearly-sorted", "sorted, but for one row in a hundred", goodsID, nearlyRising},
	{"hot", "70% of the rows on one key", goodsID, hotKey},
	{"int64", "keys across int64", goodsID, anyInt64},
	{"clustered", "keys in 16 narrow clusters across int64", goodsID, clustered},
	{"drift", "keys from a window that moves up through the file", goodsID, drifting},
	{"sku", "ids of 8 to 66 bytes with shared prefixes", skuID, longTail},
	{"url", "URLs as ids", urlID, longTail},
	{"chinese", "Chinese product names as ids", chineseID, longTail},
	{"wide", "rows of 200 bytes", wideID, sixDigits},
	{"visits", "a raw log of visits to 10,000 goods: id and Unix time", visitedID, visitTime},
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
