package keys

import (
	"slices"
	"strings"
	"testing"
)

func TestSpellingsOfNumbers(t *testing.T) {
	wantRising(t, settled(t, Number, Options{}),
		[]string{"-1e400"}, []string{"-10"}, []string{"-9.99", "-9,99"}, []string{"-1e-400"},
		[]string{"0", "-0", "0.00", "-0,0", "0e7"},
		[]string{"0.1", ".1", "0,100", "0.100", "1e-1"}, []string{"0.10000000000000000000000000000000000001"},
		[]string{"9.99", "9,99", " +9.990e0 ", "９.９９", "009.99"}, []string{"100", "100.00", "1E2", "100."},
		[]string{"1234.56", "1,234.56", "1.234,56", "1234,560"},
		[]string{"9007199254740992"}, []string{"9007199254740993"})
	wantRising(t, settled(t, Number, Options{}, "$5"), []string{"-$5", "$-5", "-$ 5"}, []string{"$9.99", "$ 9.99", "9.99$"}, []string{"$100"})
	wantRising(t, settled(t, Number, Options{}, "5 €"), []string{"9,99 €", "9,99\u00a0€", "€9.99"}, []string{"10€"})
	wantRising(t, settled(t, Number, Options{}, "5%"), []string{"-1%"}, []string{"9.5%"}, []string{"10 %"})
	wantRising(t, settled(t, Number, Options{Thousands: ","}), []string{"1.200", "1.2"}, []string{"999"}, []string{"1,200", "1200"})
	wantRising(t, settled(t, Number, Options{Thousands: "."}), []string{"1,200", "1,2"}, []string{"999"}, []string{"1.200", "1200"})
	wantRising(t, settled(t, Number, Options{Thousands: " "}), []string{"1,200", "1.2"}, []string{"1 200,0", "1200"})
	wantRising(t, settled(t, Number, Options{Thousands: "none"}), []string{"1,200", "1.200", "1.2"}, []string{"2"})
	wantRising(t, settled(t, Number, Options{Missing: MissingZero}), []string{"-0.5"}, []string{"", "0", "NaN"}, []string{"0.5"})
}

func TestSpellingsOfTimes(t *testing.T) {
	wantRising(t, settled(t, Time, Options{}),
		[]string{"0000-01-01T00:00+23:59"}, []string{"1969-12-31 23:59:59"},
		[]string{"2016-12-31T23:59:59.9Z"}, []string{"2016-12-31T23:59:60Z"}, []string{"2017-01-01", "2016-12-31T24:00:00"},
		[]string{"2027-01", "Jan 2027", "01/01/2027"},
		[]string{"2027-01-31", "2027/1/31", "2027.01.31", "20270131", "2027-Jan-31", "31 Jan 2027", "31-JAN-2027", "31Jan2027", "31st January 2027",
			"Jan. 31, 2027", "Sunday, January 31st, 2027", "31/01/2027", "1/31/2027", "31.1.2027", "2027-01-31T00:00:00.000Z", "1/31/2027 12:00 AM",
			"2027-01-31T08:00+08:00", "2027-01-30 19:00:00-05", "2027-01-31 05:30:00 +0530 IST", "Sun Jan 31 00:00:00 UTC 2027",
			"Sun Jan 31 2027 08:00:00 GMT+0800 (China Standard Time)", "[31/Jan/2027:00:00:00 +0000]", "Sun, 31 Jan 2027 00:00:00 GMT"},
		[]string{"2027-01-31 00:00:00.0000000001", "2027-01-31 00:00:00,00000000010"},
		[]string{"2027-01-31 12:00", "Jan 31, 2027, 12:00\u202fPM"}, []string{"2027-01-31 1:00pm"},
		[]string{"Sept 1 2027"}, []string{"2028-02-29"}, []string{"9999-12-31 23:59:59.999999999"})
	wantRising(t, settled(t, Time, Options{}, "01/02/2027", "31/01/2027"), []string{"02/01/2027"}, []string{"01/02/2027", "2027-02-01"})
	wantRising(t, settled(t, Time, Options{}, "01/02/2027", "1/31/2027"), []string{"01/02/2027", "2027-01-02"}, []string{"02/01/2027"})
	wantRising(t, settled(t, Time, Options{DateOrder: "mdy"}), []string{"01/02/2027"}, []string{"02/01/2027"})
}

func TestFindingTypes(t *testing.T) {
	for sample, want := range map[string]string{
		"5|007|5.0|1e3||NA":                  Int,
		"5|9.99":                             Number,
		"5|9223372036854775808":              Number,
		"$5|$9.99|NULL":                      Number,
		"9,99|10":                            Number,
		"2027-01-31|31 Jan 2027":             Time,
		"01/02/2027|31/01/2027":              Time,
		"mug|cap|None":                       Text,
		"g7|10 kg|1.2.10|10.0.0.1|May|12:30": Text,
	} {
		if c := settled(t, "", Options{}, strings.Split(sample, "|")...); c.Type != want || !c.Found {
			t.Errorf("%s: found %s, want %s", sample, c.Type, want)
		}
	}
	for sample, want := range map[string]string{
		"|NA":                   "every sampled value is missing",
		"5|mug":                 `"5" is an integer, but "mug" is not. Give it with --key k:int, k:number, k:time or k:text`,
		"9.99|ask":              `"9.99" is a number, but "ask" is not`,
		"2027-01-31|2027-02-30": "mixed",
		"9,99 €|1 200,50 €":     "(see --thousands)",
		"1,200|15":              "--thousands ','",
		"1.000":                 "--thousands '.'",
		"$1,200|$9.99":          "--thousands ','",
		"01/02/2027|03/04/2027": "--date-order",
		"31/01/2027|1/31/2027":  "--date-order",
		"$5|€5":                 `lacks the "$"`,
		"1/31/27":               "two digits",
		"2027-01-31 10:00 CST":  "zone",
		strings.Repeat("7", 39): "38 digits",
	} {
		c := Column{Key: Key{Column: "k"}, Role: RoleKey}
		if err := c.Settle(sampleOf(strings.Split(sample, "|")...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v, want an error with %s", sample, c.Type, err, want)
		}
	}
}

func TestBadFields(t *testing.T) {
	for _, c := range []struct {
		typeName, sample, field string
		want                    string
		fatal                   bool
	}{
		{Int, "9.99", "9.99", `the key "9.99" is not a whole number (see --key k:number)`, false},
		{Int, "$9.99", "$9.99", `(see --key k:number)`, false},
		{Int, "1,200.50", "1,200.50", `(see --key k:number)`, false},
		{Int, "1", "9223372036854775808", `int64 (see --key k:number)`, false},
		{Int, "1/2/2027", "1/2/2027", `(see --key k:time)`, false},
		{Int, "g7", "g7", `(see --key and --key-type text)`, false},
		{Int, "5", "oops", `is not an integer (see --key)`, false},
		{Int, "USD 9.99", "USD 9.99", `(see --key)`, false},
		{Int, "10 kg", "10 kg", `(see --key)`, false},
		{Int, "5", "1 000", `(see --thousands)`, false},
		{Int, "5", "(5)", `ASCII "-"`, false},
		{Int, "5", "1.000", `--thousands none`, false},
		{Int, "5", "NaN", `(see --missing skip, zero, first or last)`, false},
		{"", "5", "oops", `(see --key)`, false},
		{"", "5", "2.5", `(see --key k:number)`, true},
		{"", "5", "2,5", `(see --key k:number)`, true},
		{"", "5", "1.250", `--thousands none`, true},
		{Number, "9.99", "1,200", `--thousands none`, false},
		{Number, "9.99", "$5", `have none`, false},
		{Number, "$5", "5", `in the column have`, false},
		{Number, "$5", "-$-5", `(see --key)`, false},
		{Number, "1", "1e10000", `38 digits`, false},
		{Number, "1", "5\t", `(see --key)`, false},
		{Number, "1", "1,23,4.5", `(see --thousands)`, false},
		{Time, "2027-01-31", "01/02/2027", `--date-order mdy`, false},
		{Time, "31/01/2027", "1/31/2027", `(see --date-order)`, true},
		{Time, "2027-01-31", "2027-02-29", `exists`, false},
		{Time, "2027-01-31", "2100-02-29", `exists`, false},
		{Time, "2027-01-31", "2027-01-31T24:00:01", `exists`, false},
		{Time, "2027-01-31", "[31/Jan/2027:00:00:00", `(see --key)`, false},
		{Time, "2027-01-31", "", `(see --missing skip, first or last)`, false},
	} {
		s := refusal(settled(t, c.typeName, Options{}, c.sample), c.field)
		if s.Len != 0 || !strings.HasSuffix(s.Cause, c.want) || s.Fatal != c.fatal {
			t.Errorf("%q as %s after %q: got %q (fatal: %v), want %q", c.field, c.typeName, c.sample, s.Cause, s.Fatal, c.want)
		}
	}
}

func TestUnitAfterASampleOfMissingValues(t *testing.T) {
	c := settled(t, Number, Options{Missing: MissingFirst}, "", "NA")
	wantRising(t, c, []string{""}, []string{"$9.99"}, []string{"$10"})
	for _, field := range []string{"€5", "5"} {
		if s := refusal(c, field); !s.Fatal {
			t.Errorf("%s among dollars: got %q, want a fatal fault", field, s.Cause)
		}
	}
}

func TestBadTerms(t *testing.T) {
	for field, want := range map[string]string{"": "--missing skip or zero", "1.000": "--thousands", "1e38": "38 digits", "five": `the value "five" is not a number`} {
		c := settled(t, Number, Options{Missing: MissingLast})
		c.Role = RoleSum
		if s := refusal(c, field); !strings.Contains(s.Cause, want) {
			t.Errorf("%q: got %q, want %q", field, s.Cause, want)
		}
	}
}

func TestMissingAndNumeric(t *testing.T) {
	for _, field := range []string{"", " ", `\N`, "null", "NaN", " nan", "NA", "n/a", "#N/A", "None"} {
		if !IsMissing([]byte(field)) || LooksNumeric([]byte(field), "") {
			t.Errorf("%q is missing", field)
		}
	}
	for _, field := range []string{"0", "2.5", "1,000", "9,99", "1e99", "４２"} {
		if IsMissing([]byte(field)) || !LooksNumeric([]byte(field), "") {
			t.Errorf("%q is a number", field)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string][]Key{
		"price":             {{Column: "price"}},
		"desc":              {{Column: "desc"}},
		"og:title":          {{Column: "og:title"}},
		"2:text":            {{Column: "2:text"}, {"2", Text, false}},
		"price:number:DESC": {{Column: "price:number:DESC"}, {"price:number", "", true}, {"price", Number, true}},
	} {
		if got := Parse(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}
