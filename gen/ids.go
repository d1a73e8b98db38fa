package gen

import "unicode/utf8"

func goodsID(dst []byte, r row) []byte {
	return append7Digits(dst, 1_000_000+below(9_000_000, r.idBits))
}

// visitedID favours a few of 10,000 goods: a fifth of all visits go to the
// first hundred.
func visitedID(dst []byte, r row) []byte {
	const goods = 10_000
	u := below(1<<16, r.idBits)
	rank := u * u * u * goods >> 48
	scattered := rank * 7919 % goods // so that popularity does not follow the id
	return append7Digits(dst, 1_000_000+scattered*899)
}

var skuPrefixes = []string{
	"",
	"SKU-",
	"SKU-EU-BOOKS-",
	"SKU-EU-BOOKS-FICTION-",
	"SKU-EU-BOOKS-FICTION-CRIME-",
	"SKU-EU-BOOKS-FICTION-CRIME-PAPERBACK-",
	"SKU-EU-HOME-KITCHEN-",
	"SKU-EU-HOME-KITCHEN-COOKWARE-",
	"SKU-EU-HOME-KITCHEN-COOKWARE-CAST-IRON-",
	"SKU-EU-HOME-KITCHEN-COOKWARE-CAST-IRON-SKILLETS-",
	"SKU-US-ELECTRONICS-",
	"SKU-US-ELECTRONICS-COMPUTERS-",
	"SKU-US-ELECTRONICS-COMPUTERS-LAPTOPS-",
	"SKU-US-ELECTRONICS-COMPUTERS-ACCESSORIES-",
	"SKU-US-ELECTRONICS-COMPUTERS-ACCESSORIES-CABLES-",
	"SKU-US-ELECTRONICS-COMPUTERS-ACCESSORIES-CABLES-USB-C-PRO-",
}

func skuID(dst []byte, r row) []byte {
	dst = append(dst, oneOf(skuPrefixes, r.idBits)...)
	return append8Letters(dst, r.idBits)
}

var departments = []string{"books", "electronics", "fashion", "garden", "grocery", "home", "sports", "toys"}

func urlID(dst []byte, r row) []byte {
	dst = append(dst, "https://shop.example.com/goods/"...)
	dst = append(dst, oneOf(departments, mix(r.idBits))...)
	return append(goodsID(append(dst, '/'), r), ".html"...)
}

var productKinds = []string{"手机", "手机壳", "笔记本电脑", "连衣裙", "运动鞋", "绿茶", "电饭煲", "儿童图书"}

// chineseID is a kind of product and two to five characters from the CJK block.
func chineseID(dst []byte, r row) []byte {
	dst = append(dst, oneOf(productKinds, r.idBits)...)
	random := mix(r.idBits)
	for range 2 + r.idBits%4 {
		dst = utf8.AppendRune(dst, '一'+rune(random%4096)*5)
		random /= 4096
	}
	return dst
}

// wideID is 192 letters long.
func wideID(dst []byte, r row) []byte {
	for word := range uint64(24) {
		dst = append8Letters(dst, mix(r.idBits+word))
	}
	return dst
}
