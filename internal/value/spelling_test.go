package value

import (
	"strings"
	"testing"
)

// readColumn settles a column's spelling beside another, and returns its type, its values and any doubt.
func readColumn(target *Type, given Spelling, semicolons bool, texts, beside []string) (Kind, string, *Doubt) {
	given.Semicolons = semicolons
	e, other := &Evidence{Spelling: given, Target: target}, &Evidence{}
	for i, text := range texts {
		e.See([]byte(text), Bare, int64(i+1))
	}
	for _, text := range beside {
		other.See([]byte(text), Bare, 1)
	}
	Settle([]*Evidence{e, other})
	t, doubt := e.Type()
	if !e.Needed() {
		e.Spelling = given
	}
	var values []string
	for _, text := range texts {
		v, fault := NewParser(t, Reading{Spelling: e.Spelling}).Parse(&Scratch{}, []byte(text), Bare)
		switch {
		case fault != nil:
			values = append(values, "!"+fault.Code)
		case v.Present():
			values = append(values, string(t.AppendText(nil, v)))
		}
	}
	return t.Kind, strings.Join(values, "|"), doubt
}

func TestSpellings(t *testing.T) {
	number, date, stamp := &Type{Kind: Decimal}, &Type{Kind: Date}, &Type{Kind: Timestamp, Scale: 6}
	for _, c := range []struct {
		texts, beside string
		target        *Type
		given         Spelling
		semicolons    bool
		kind          Kind
		want, doubt   string // want is the texts themselves if empty
	}{
		{texts: "1.234|2.500", kind: Decimal},
		{texts: "1.234|2.500", semicolons: true, doubt: "--decimal"},
		{texts: "1.234|2.500", beside: "0,5", semicolons: true, kind: Int, want: "1234|2500"},
		{texts: "1.234|2.500", beside: "0,5", doubt: "--decimal"},
		{texts: "1.234|1.234,5|-0,25", kind: Decimal, want: "1234|1234.5|-0.25"},
		{texts: "1,234|12", doubt: "--decimal"},
		{texts: "1,234|12", given: Spelling{Decimal: DecimalComma}, kind: Decimal, want: "1.234|12"},
		{texts: "1,234|12", beside: "0.5", kind: Int, want: "1234|12"},
		{texts: "1,234|1,234,567|12,34,567", kind: Int, want: "1234|1234567|1234567"},
		{texts: "1 234,5|1\u202f000|1'000,1", kind: Decimal, want: "1234.5|1000|1000.1"},
		{texts: "(1.50)|2.25-|−3| 4 ", kind: Decimal, want: "-1.50|-2.25|-3|4"},
		{texts: "1.5|1,5", doubt: "different decimal marks"},
		{texts: "1.5|2.5|1,5", target: number, kind: Decimal, want: "1.5|2.5|!type"},
		{texts: "1.5|2.5|1,5|1,234", target: number, kind: Decimal, want: "1.5|2.5|!unsettled|!unsettled", doubt: "different decimal marks"},
		{texts: "$1,200.50|-$3|€4|5%|1,2,3|1,23,4", target: number, kind: Decimal, want: "1200.50|-3|!type|!type|!type|!type"},
		{texts: "$5|$6", doubt: "currency sign"},
		{texts: "1|2|3|Total", doubt: `"Total" is not a value like the others`},
		{texts: "192.168.100.200|172.116.200.101"},
		{texts: "555 123 456|556 123 457"},
		{texts: "(555)|(556)"},
		{texts: "1.|2."},
		{texts: "007|+4930|3E10"},
		{texts: "1.5|NaN|#DIV/0!", doubt: "--null"},
		{texts: "None|nut"},

		{texts: "04/07/2025|09/11/2025", doubt: "--date-format"},
		{texts: "04/07/2025", target: date, kind: Date, want: "!unsettled", doubt: "--date-format"},
		{texts: "04/07/2025|23/11/2025|2025-01-02", kind: Date, want: "2025-07-04|2025-11-23|2025-01-02"},
		{texts: "4/7/2025|11/23/2025", kind: Date, want: "2025-04-07|2025-11-23"},
		{texts: "04.07.2025", beside: "31.12.2024", kind: Date, want: "2025-07-04"},
		{texts: "23/11/2025|11/23/2025|04/07/2025", target: date, kind: Date, want: "!unsettled|!unsettled|!unsettled", doubt: "different orders"},
		{texts: "04/07/2025|23/11/2025", given: Spelling{Dates: MonthFirst}, target: date, kind: Date, want: "2025-04-07|!type"},
		{texts: "05/05/2025", kind: Date, want: "2025-05-05"},
		{texts: "2025/7/4|4 Jul 2025|July 4th, 2025|Fri, 04-JUL-2025", kind: Date, want: "2025-07-04|2025-07-04|2025-07-04|2025-07-04"},
		{texts: "1/15/25", doubt: "two digits"},
		{texts: "1/15/25|15-Jan-70", given: Spelling{Dates: MonthFirst, ShortYears: true}, kind: Date, want: "2025-01-15|1970-01-15"},
		{texts: "20250704|31/02/2025|45000", target: date, kind: Date, want: "2025-07-04|!type|!type"},
		{texts: "1/15/2025 12:05 AM|1/15/2025 1:05:09 p.m.|2025-01-15 9:00", kind: Timestamp, want: "2025-01-15 00:05:00|2025-01-15 13:05:09|2025-01-15 09:00:00"},
		{texts: "Wed, 15 Jan 2025 10:00:00 GMT|15 Jan 2025 10:00 +0530", kind: Instant, want: "2025-01-15 10:00:00Z|2025-01-15 04:30:00Z"},
		{texts: "15 Jan 2025 10:00 EST|15 Jan 2025 13:00 pm", target: stamp, kind: Timestamp, want: "!type|!type"},
		{texts: "45717.25", given: Spelling{Dates: ExcelDays}, target: stamp, kind: Timestamp, want: "2025-03-01 06:00:00"},
		{texts: "1767225600123", given: Spelling{Dates: UnixMillis}, target: stamp, kind: Timestamp, want: "2026-01-01 00:00:00.123"},
		{texts: "09:30:00|23:00:01", kind: Time},
		{texts: "9:30|12 AM", target: &Type{Kind: Time}, kind: Time, want: "09:30:00|00:00:00"},
		{texts: "Yes|n|WAHR|0.0|maybe", target: &Type{Kind: Bool}, kind: Bool, want: "true|false|true|false|!type"},
	} {
		kind, got, doubt := readColumn(c.target, c.given, c.semicolons, strings.Split(c.texts, "|"), strings.Split(c.beside, "|"))
		if c.want == "" {
			c.want = c.texts
		}
		if kind != c.kind || got != c.want || c.doubt != "" && (doubt == nil || !strings.Contains(doubt.Reason, c.doubt)) || c.doubt == "" && doubt != nil {
			t.Errorf("%s: got %v %s, doubt %v; want %v %s, doubt %q", c.texts, kind, got, doubt, c.kind, c.want, c.doubt)
		}
	}
}

func TestDateOrders(t *testing.T) {
	for text, want := range map[string]DateOrder{
		"DMY": DayFirst, "DD/MM/YYYY HH:mm": DayFirst, "%m/%d/%y": MonthFirst, "dd-MON-yy": DayFirst, "YYYYMMDD": YearFirst, "unix": UnixSeconds, "ydm": "", "us": "",
	} {
		if got, err := ParseDateOrder(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}

// FuzzSpellings checks that a column whose type was inferred takes every one of its values.
func FuzzSpellings(f *testing.F) {
	f.Add("1.234|1.234,5|(3)", true)
	f.Add("4/7/2025 1:05 pm|23 Nov 2025", false)
	f.Fuzz(func(t *testing.T, column string, semicolons bool) {
		texts := strings.Split(column, "|")
		if kind, got, _ := readColumn(nil, Spelling{}, semicolons, texts, nil); kind != Text && strings.Contains(got, "!") {
			t.Fatalf("%v does not hold %q: %s", kind, column, got)
		}
		for _, order := range []DateOrder{DayFirst, ExcelDays} {
			readColumn(&Type{Kind: Timestamp}, Spelling{Dates: order, ShortYears: true}, false, texts, nil)
		}
	})
}
