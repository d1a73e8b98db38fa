package gen

import "time"

// The shapes in this file are tables as shops export them: CSV under a header.

const (
	catalogHeader = "goods_id,title,brand,price,date,clicks"
	logHeader     = "time,user_id,goods_id,category,price,referrer,device"
	quotedHeader  = `"goods_id","clicks"`
)

var (
	qualities = []string{"Classic", "Compact", "Deluxe", "Eco", "Folding", "Handmade", "Large", "Light", "Mini", "Modern", "Pro", "Slim", "Smart", "Travel", "Vintage", "Wireless"}
	materials = []string{"bamboo", "brass", "canvas", "ceramic", "copper", "cotton", "glass", "leather", "linen", "oak", "steel", "wool"}
	products  = []string{"backpack", "basket", "blanket", "bottle", "bowl", "chair", "clock", "desk", "kettle", "lamp", "mirror", "mug", "shelf", "speaker", "tray", "vase"}
	colours   = []string{"black", "blue", "green", "grey", "red", "white"}
	syllables = []string{"al", "bo", "ca", "de", "fi", "gor", "ha", "ki", "lu", "mer", "no", "pa", "ri", "sto", "ta", "ve"}
	referrers = []string{"direct", "https://search.example.com/", "https://news.example.org/deals", "https://shop.example.com/cart", "newsletter"}
	devices   = []string{"android", "desktop", "iphone", "tablet"}
)

func catalogLine(dst []byte, r row) []byte {
	const firstDay, days, day = 1_577_836_800, 7 * 365, 24 * 60 * 60 // from 2020
	dst = append(goodsID(dst, r), ',')
	dst = append(appendTitle(dst, mix(r.idBits)), ',')
	dst = append(appendBrand(dst, mix(r.idBits+1)), ',')
	dst = append(appendPrice(dst, mix(r.idBits+2)), ',')
	dst = time.Unix(firstDay+day*below(days, mix(r.idBits+3)), 0).UTC().AppendFormat(dst, time.DateOnly)
	return appendInt(append(dst, ','), longTail(r))
}

// appendTitle quotes a title. Of 50 titles, about 12 hold a comma, 5 a quote and 1 a line end.
func appendTitle(dst []byte, random uint64) []byte {
	dst = append(dst, '"')
	for _, words := range [][]string{qualities, materials, products} {
		random = mix(random)
		dst = append(append(dst, oneOf(words, random)...), ' ')
	}
	dst = appendInt(dst, 10+below(990, mix(random+1)))
	switch kind := below(50, mix(random+2)); {
	case kind < 12:
		dst = append(append(dst, ", "...), oneOf(colours, mix(random+3))...)
	case kind < 17:
		dst = append(dst, `"" wide`...)
	case kind < 18:
		dst = append(dst, "\nships in 2 days"...)
	}
	return append(dst, '"')
}

// appendBrand favours a few of 4,096 names.
func appendBrand(dst []byte, random uint64) []byte {
	start, brand := len(dst), popular(4096, random)
	for range 3 {
		dst = append(dst, syllables[brand%16]...)
		brand /= 16
	}
	dst[start] -= 'a' - 'A'
	return dst
}

// appendPrice writes from 0.50 to 2000.49, and mostly low.
func appendPrice(dst []byte, random uint64) []byte {
	cents := 50 + popular(200_000, random)
	return append(appendInt(dst, cents/100), '.', '0'+byte(cents/10%10), '0'+byte(cents%10))
}

// popular returns a number below n, which is at most 2^18. Half of all results
// lie in the lowest eighth.
func popular(n int64, random uint64) int64 {
	u := below(1<<22, random)
	return (u * u >> 22 * u) * n >> 44
}

// logLine is one visit to one of 200,000 goods, each with its category and price.
func logLine(dst []byte, r row) []byte {
	const goods = 200_000
	id := 1_000_000 + popular(goods, r.idBits)*7919%goods*43
	own := mix(r.seed + uint64(id))
	dst = time.Unix(visitTime(r), 0).UTC().AppendFormat(dst, time.RFC3339)
	dst = append7Digits(append(dst, ",u"...), below(2_000_000, r.keyBits))
	dst = append7Digits(append(dst, ','), id)
	dst = append(append(dst, ','), oneOf(departments, own)...)
	dst = appendPrice(append(dst, ','), mix(own))
	dst = append(append(dst, ','), oneOf(referrers, mix(r.keyBits))...)
	return append(append(dst, ','), oneOf(devices, mix(r.keyBits+1))...)
}

// quotedLine and floatLine hold the ids and clicks of the default shape.
func quotedLine(dst []byte, r row) []byte {
	dst = append(goodsID(append(dst, '"'), r), `","`...)
	return append(appendInt(dst, longTail(r)), '"')
}

func floatLine(dst []byte, r row) []byte {
	return append(appendInt(append(goodsID(dst, r), '\t'), longTail(r)), ".0"...)
}
