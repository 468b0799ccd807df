package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/format/fixed"
)

func laidOut(file, encoding string, layout fixed.Layout) format.Options {
	var err error
	if layout.Fields, err = format.ReadLayout(strings.NewReader(file), ""); err != nil {
		panic(err)
	}
	return format.Options{Layout: layout, Encoding: encoding}
}

const townLayout = "name,width\nid,2\ntown,5\ncode,3\n"

var towns = list("id=01 town=Köln code=042", "id=02 town=Ulm code=∅")

var fixedExamples = []example{
	{name: "characters", content: "01Köln 042\n02Ulm\n", options: laidOut(townLayout, "", fixed.Layout{}), want: towns},
	{name: "bytes", content: "01Köln042\r\n\r\n02Ulm\r\n", options: laidOut(townLayout, "", fixed.Layout{Bytes: true}), want: towns, lines: []int64{1, 3}},
	{name: "Latin-1", content: "01K\xf6ln 042\r02Ulm", options: laidOut(townLayout, "latin1", fixed.Layout{Bytes: true}), want: towns},
	{name: "no line ends", content: "01Köln 04202Ulm     \n", options: laidOut(townLayout, "", fixed.Layout{RecordLength: 10}), want: towns},
	{name: "EBCDIC", content: "\xf0\xf1\xd2\xcc\x93\x95\x40\xf0\xf4\xf2\x15\xf0\xf2\xe4\x93\x94\x15", options: laidOut(townLayout, "cp037", fixed.Layout{}), want: towns},
	{name: "cut off", content: "01Köln 04202U", options: laidOut(townLayout, "", fixed.Layout{RecordLength: 10}), want: towns[:1], err: "record 2 has only 3"},
	{name: "too long", content: "01Köln 0421\n", options: laidOut(townLayout, "", fixed.Layout{}), want: list("!the record is longer than the layout")},
	{name: "positions and implied decimals", content: "a.001234.\nb.00005-.\nc.  1.50.\n",
		options: laidOut("# prices\nField, Start, End, Decimals\nk,1,1,\nprice,3,8,2\n,9,9,\n", "", fixed.Layout{}),
		want:    list("k=a price=12.34", "k=b price=-0.05", "k=c price=1.50")},
	{name: "a layout saved by a spreadsheet", content: "01Ulm\n", options: laidOut("\ufeffName;Length;Description\r\nid;2;\r\n;;\r\ntown;5;where\r\n", "", fixed.Layout{}),
		want: list("id=01 town=Ulm")},
	{name: "a layout from a data frame", content: "a125\n", options: laidOut("name,width,decimals\nk,1,\nprice,3,2.0\n", "", fixed.Layout{}), want: list("k=a price=1.25")},
	{name: "no layout", content: "x", options: format.Options{Format: format.Fixed}, err: "--layout"},
}

func TestFixedWidth(t *testing.T) { run(t, "t.txt", fixedExamples) }

func TestBadLayouts(t *testing.T) {
	for file, want := range map[string]string{
		"":                          "names no field",
		"id,2\n":                    "name,width",
		"name,width\nid,two\n":      `line 2: the width "two"`,
		"name,start,end\nid,5,3\n":  "needs a width",
		"name,width,scale\na,3,2\n": `"scale"`,
		"name,width\na,1\na,1\n":    "named twice",
	} {
		if _, err := format.ReadLayout(strings.NewReader(file), ""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzFixedWidth(f *testing.F) { fuzz(f, "t.txt", fixedExamples) }

func FuzzLayout(f *testing.F) {
	f.Add(townLayout)
	f.Add("field;start;end;decimals\nprice;3;8;2\n")
	f.Fuzz(func(t *testing.T, file string) {
		if fields, err := format.ReadLayout(strings.NewReader(file), ""); err == nil {
			readEveryWay(t, "t.txt", "01Köln 042\n7\n", format.Options{Layout: fixed.Layout{Fields: fields}})
		}
	})
}
