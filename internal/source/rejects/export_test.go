package rejects

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// awkward makes a record of the characters that mean something to CSV, JSON or a spreadsheet.
func awkward(random *rand.Rand) (p parsed) {
	letters := []rune("a1é,;\"'\n\t =+-@\\")
	for _, name := range []string{"a", "=b", "c, d"} {
		var text []byte
		for range random.IntN(5) {
			text = append(text, string(letters[random.IntN(len(letters))])...)
		}
		p.fields = append(p.fields, field{name, text, []value.Form{value.Bare, value.Quoted}[random.IntN(2)]})
	}
	return p
}

func (f field) null() bool {
	return f.form == value.Nothing || f.form == value.Bare && len(f.text) == 0
}

func TestExportsAreValidAndReadBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		original := awkward(random)
		out := exported(ledger.Reject{ID: 7, Fault: record.Fault{Message: "why"}}, original)
		files := map[string][]byte{"fix.csv": written(t, writeCSV, out), "fix.jsonl": written(t, writeJSON, out)}

		rows, err := csv.NewReader(bytes.NewReader(files["fix.csv"])).ReadAll()
		var object map[string]any
		if err != nil || len(rows) != 2 || json.Unmarshal(files["fix.jsonl"], &object) != nil {
			t.Fatalf("the standard library cannot read %q: %v", files, err)
		}
		for i, f := range original.fields {
			cell := rows[1][1+i]
			if text, _ := object[f.name].(string); text != string(f.text) || cell != text && cell != "'"+text {
				t.Fatalf("%q is exported as %q", f.text, files)
			}
			if cell != "" && strings.Contains("=+@", cell[:1]) {
				t.Fatalf("a spreadsheet would run %q", cell)
			}
		}

		for name, content := range files {
			reader, err := format.Open(bytes.NewReader(content), name, format.Options{MaxRecordSize: 1 << 20})
			if err != nil {
				t.Fatal(err)
			}
			edits, err := ReadEdits(reader)
			if reader.Close(); err != nil {
				t.Fatalf("%q: %v", content, err)
			}
			back := edits.apply(7, original, &parser{}, true).fields
			for i, f := range original.fields {
				if len(back) != len(original.fields) || back[i].name != f.name || back[i].null() != f.null() || !f.null() && !bytes.Equal(back[i].text, f.text) {
					t.Fatalf("%q reads back as %q, want %q", content, back, original.fields)
				}
			}
		}
	}
}

func TestEditsNeedTheirIDs(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n1,2\n": "keep that field", "_reject_id,a\n1,x\n1.0,y\n": "line 3: reject 1 is there twice", "_reject_id,a\n1,x\n2,y,z\n": "line 3: wrong number",
	} {
		reader, err := format.Open(strings.NewReader(content), "fix.csv", format.Options{MaxRecordSize: 1 << 20})
		if err == nil {
			_, err = ReadEdits(reader)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func written(t *testing.T, write func(*bufio.Writer, func(func(parsed)) error) error, records ...parsed) []byte {
	var text bytes.Buffer
	out := bufio.NewWriter(&text)
	err := write(out, func(visit func(parsed)) error {
		for _, p := range records {
			visit(p)
		}
		return nil
	})
	if err = errors.Join(err, out.Flush()); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestEarlierLinesGetTheColumnsOfLaterOnes(t *testing.T) {
	id, a, b := field{idField, []byte("1"), value.Number}, field{"a", []byte("x\ny"), value.String}, field{"b", []byte("z"), value.String}
	got := written(t, writeCSV, parsed{fields: []field{id, a}}, parsed{fields: []field{id, b}})
	if want := "_reject_id,a,b\n1,\"x\ny\",\n1,,z\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
