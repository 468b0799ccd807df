package format_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
)

var xmlExamples = []example{
	{name: "elements and attributes", want: two, lines: []int64{4, 7}, content: `<?xml version="1.0"?>
<!-- a > b -->
<stock>
  <part id="1">
    <item>nut</item>
  </part>
  <part id = "2" item='bolt'/>
</stock>`},
	{name: "namespaces", content: `<s:r xmlns:s="u" xmlns="v"><s:o xmlns:x="w" x:id="1"><s:item>nut</s:item></s:o></s:r>`, want: two[:1]},
	{name: "one name in two namespaces", content: `<r><o><a:t>1</a:t><t>2</t></o></r>`, want: list("a:t=1 t=2")},
	{name: "text", content: "<r><o><a>&lt;&#233;&#x41;<![CDATA[&<]]>\r\n<!--c-->x</a><b/><c xsi:nil='true'/><d>\n 5\n</d></o></r>", want: list("a=<éA&<\nx b= c=∅ d=5")},
	{name: "one child or many", content: `<r><o><t>3E10</t></o><o><t>a</t><u>1</u><t>"b</t></o></r>`, want: list("t=3E10", `t=["a","\"b"] u=1`)},
	{name: "nested", content: `<r><o><p cur="EUR">5</p><l><n k="1"/><n k="2"><e/></n></l></o></r>`,
		want: list(`p={"cur":"EUR","#text":"5"} l={"n":[{"k":"1"},{"k":"2","e":null}]}`)},
	{name: "records of text", content: `<r><id>1</id><id u="m">2</id></r>`, want: list("id=1", "u=m id=2")},
	{name: "wrapped", content: `<e><r><o a="1"/><o a="2"/></r></e>`, want: list("a=1", "a=2"), note: "/e/r/o"},
	{name: "one record", content: `<o><id>1</id><item>nut</item></o>`, want: two[:1], note: "/o"},
	{name: "preamble", content: `<e><at>now</at><o a="1"/><o a="2"/></e>`, err: "--records o or --records /e"},
	{name: "one order or its lines", content: `<e><o id="1"><l a="1"/><l a="2"/></o></e>`, err: "--records l or --records o"},
	{name: "wrapped in a namespace", content: `<e><r xmlns="u"><o a="1"/><o a="2"/></r></e>`, want: list("a=1", "a=2"), note: "/e/r/o"},
	{name: "a name in another encoding", content: "<r><o><caf\xe9/></o><o a='1'/></r>", want: list("!a field's name is not UTF-8", "a=1")},
	{name: "named records", content: `<e><at>now</at><o a="1"/><g><o a="2"/></g></e>`, options: at("o"), want: list("a=1", "a=2")},
	{name: "path", content: `<e><o a="1"/><g><o a="2"/></g></e>`, options: at("e.g.o"), want: list("a=2")},
	{name: "wrong path", content: `<e><o a="1"/></e>`, options: at("x"), err: "--records"},
	{name: "no records", content: `<orders/>`},
	{name: "entities are never expanded", want: list("!not valid XML", "a=2"),
		content: `<!DOCTYPE r [<!-- ' --><!ENTITY e SYSTEM "other.txt">]><r><o><a>&e;</a></o><o><a>2</a></o></r>`},
	{name: "bad attribute", content: `<r><o a=1></o><o a="2"/></r>`, want: list("!not valid XML", "a=2")},
	{name: "tags that do not match", content: "<r><o a='1'/>\n<o><a></o></r>", want: list("a=1"), err: "line 2: not valid XML"},
	{name: "cut off", content: `<r><o a="1"/><o a="2"/>`, want: list("a=1", "a=2"), err: "ends before"},
	{name: "cut off before the root", content: "<?xml version='1.0'?>\n", err: "ends before"},
	{name: "too deep", content: strings.Repeat("<a>", 300), options: at("a"), err: "limit"},
}

func TestXML(t *testing.T) { run(t, "t.xml", xmlExamples) }

func TestXMLBeyondTheSample(t *testing.T) {
	const rows = 15_000
	got := readEveryWay(t, "t.xml", "<r>"+strings.Repeat("<o k='&amp;'><a>é</a></o>\n", rows)+"<sum>1</sum></r>", format.Options{})
	if !slices.Equal(got.records, append(slices.Repeat(list("k=& a=é"), rows), "!an element is not a record")) || got.lines[rows] != rows+1 {
		t.Errorf("got %d records, error %v", len(got.records), got.err)
	}
}

func TestWideAndCrowdedElements(t *testing.T) {
	var wide, want string
	for i := range 100 {
		wide, want = wide+fmt.Sprintf("<k%d>%[1]d</k%[1]d>", i), want+fmt.Sprintf(" k%d=%[1]d", i)
	}
	content := "<r><o><a>1</a><x:b>2</x:b>" + wide + "<a>3</a><b>4</b></o><o>" + strings.Repeat("<k/>", 1_000_000) + "</o></r>"
	got := read(strings.NewReader(content), "t.xml", format.Options{Records: "o", MaxRecordSize: 8 << 20}, record.Limit{Records: 1, Bytes: 1})
	if !slices.Equal(got.records, list(`a=["1","3"] x:b=2`+want+" b=4", "!too many elements")) {
		t.Errorf("got %.900q, error %v", got.records, got.err)
	}
}

func FuzzXML(f *testing.F) { fuzz(f, "t.xml", xmlExamples) }
