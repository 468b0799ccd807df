package e2e

import (
	"strings"
	"testing"
)

const (
	bom   = "\xef\xbb\xbf"
	notes = "CREATE TABLE t (id integer, note text);"
)

func TestReading(t *testing.T) {
	long := strings.Repeat("x", 300<<10)
	longJSON := lines(`{"id":1,"note":"a"}`, `{"id":2,"note":"`+long+`"}`, `{"id":3,"note":"c"}`)
	const lengths = "SELECT id, length(note) FROM t ORDER BY id"

	examplesOnEachStore(t, []example{{
		name: "BOM and CRLF", schema: notes,
		csv:  bom + "\"id\",note\r\n1,a\r\n2,\"b\r\nc\"\r\n",
		rows: []string{"1|a", "2|b\r\nc"},
	}, {
		name: "BOM before JSON Lines", schema: notes,
		jsonl: bom + lines(`{"id":1,"note":"a"}`),
		rows:  []string{"1|a"},
	}, {
		name: "no final line ending", schema: notes,
		csv:  "id,note\n1,a\n2,b",
		rows: []string{"1|a", "2|b"},
	}, {
		name: "a reject's line is where its record starts", schema: notes,
		csv:     lines("id,note", "1,\"a\n\"\"b\"\",\nc\"", "x,\"d\ne\"", "y,f", "2,g"),
		rows:    []string{"1|a\n\"b\",\nc", "2|g"},
		rejects: []int{5, 7},
	}, {
		name: "two stray quotes make valid CSV", schema: notes,
		csv:  lines("id,note", `1,"hose`, "2,clamp", `3,nail 2"`, "4,tape"),
		rows: []string{"1|hose\n2,clamp\n3,nail 2", "4|tape"},
	}, {
		name:    "ragged rows",
		schema:  "CREATE TABLE t (a integer, b text, c integer)",
		csv:     lines("a,b,c", "1,x,7", "2,x,y,8", "3,z,9", "4,w", "5,v,6"),
		rows:    []string{"1|x|7", "3|z|9", "5|v|6"},
		rejects: []int{3, 5},
	}, {
		name: "JSON lines that are not objects", schema: notes,
		jsonl:   lines(`{"id":1}`, `{"id":`, `{"id":3} x`, `7`, `{"id":5}`),
		rows:    []string{"1|NULL", "5|NULL"},
		rejects: []int{2, 3, 4},
	}, {
		name: "JSON escapes", schema: notes,
		jsonl:   lines(`{"i\u0064":1,"note":"\"\\\n\u00e9\ud83d\ude42"}`, `{"id":2,"note":"\ud83d"}`),
		rows:    []string{"1|\"\\\né🙂"},
		rejects: []int{2},
	}, {
		name: "a long line", schema: notes,
		jsonl: longJSON,
		query: lengths, rows: []string{"1|1", "2|307200", "3|1"},
	}, {
		name: "a JSON line over the limit", schema: notes,
		jsonl: longJSON, args: []string{"--max-record-size", "64KiB"},
		query: lengths, rows: []string{"1|1", "3|1"}, rejects: []int{2},
	}, {
		name: "a CSV row over the limit", schema: notes,
		csv: lines("id,note", "1,a", "2,"+long, "3,c"), args: []string{"--max-record-size", "64KiB"},
		query: lengths, rows: []string{"1|1", "3|1"}, rejects: []int{3},
	}})
}

// An unclosed quote may cost one record or stop the load, but it may not swallow the rest unnoticed.
func TestUnclosedQuote(t *testing.T) {
	const rest = 20_000
	for name, args := range map[string][]string{"to the end": nil, "past the limit": {"--max-record-size", "64KiB"}} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(_ *testing.T, r *rig) {
				r.exec(notes)
				result := r.loadFile("t.csv", lines("id,note", `0,"hose`)+numbered(1, rest, "#,clamp"), args...)
				if result.exits(unfinished, withRejects).status == unfinished {
					result.says("line 2")
					return
				}
				result.counted(counts{Written: rest, Rejected: 1})
				r.wantRejects(2)
			})
		})
	}
}

func TestChoiceOfFormat(t *testing.T) {
	const csv, tsv, jsonl = "id,note\n1,\"a, b\"\n", "id\tnote\n1\ta, b\n", `{"id":1,"note":"a, b"}` + "\n"
	eachKind(t, func(t *testing.T, kind string) {
		for _, c := range []struct {
			name, file, content string
			args                []string
		}{
			{"TSV by name", "t.tsv", tsv, nil},
			{"CSV by first byte", "t.dat", csv, nil},
			{"JSON Lines by first byte", "t.dat", jsonl, nil},
			{"TSV by option", "t.csv", tsv, []string{"--format", "tsv"}},
			{"CSV by option", "t.jsonl", csv, []string{"--format", "csv"}},
			{"JSON Lines by option", "t.csv", jsonl, []string{"--format", "jsonl"}},
		} {
			t.Run(c.name, func(t *testing.T) {
				r := newRig(t, kind)
				r.loadFile(c.file, c.content, c.args...).writes(1)
				r.wantRows("SELECT id, note FROM t", "1|a, b")
			})
		}
	})
}
