package format_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

const maxRecord = 1 << 20

// An outcome is all that comes of reading an input.
type outcome struct {
	records []string // as `name=text name=text`, or `!cause`
	lines   []int64
	raws    []string
	notes   string
	err     error
	replay  format.Options
}

func read(r io.Reader, name string, options format.Options, limit record.Limit) (o outcome) {
	if options.MaxRecordSize == 0 {
		options.MaxRecordSize = maxRecord
	}
	reader, err := format.Open(r, name, options)
	if err != nil {
		return outcome{err: err}
	}
	defer reader.Close()
	var b record.Batch
	for o.err = reader.Read(&b, limit); o.err == nil; o.err = reader.Read(&b, limit) {
		if len(b.Records) == 0 {
			panic("a batch without records")
		}
		for i, one := range b.Records {
			o.records, o.lines, o.raws = append(o.records, show(&b, i)), append(o.lines, one.Line), append(o.raws, string(b.Raw(i)))
		}
	}
	if o.err == io.EOF {
		o.err = nil
	}
	o.notes, o.replay = strings.Join(reader.Notes(), "\n"), reader.Replay
	return o
}

func show(b *record.Batch, i int) string {
	if fault := b.Records[i].Fault; fault != nil {
		return "!" + fault.Cause
	}
	var fields []string
	for _, f := range b.FieldsOf(i) {
		text := string(b.Text(f))
		if f.Form == value.Nothing || f.Form == value.Bare && text == "" {
			text = "∅"
		}
		fields = append(fields, b.Names[f.Name]+"="+text)
	}
	return strings.Join(fields, " ")
}

// halting is a live stream at its worst: it gives one byte at a time, with a pause after the sample.
type halting struct {
	io.Reader
	count int
}

func (h *halting) Read(p []byte) (int, error) {
	if h.count++; h.count > 300<<10 && h.count%2 == 0 {
		return 0, record.ErrIdle
	}
	return h.Reader.Read(p[:min(len(p), 1)])
}

// readEveryWay checks what holds for every input: neither the size of reads nor
// of batches changes anything, and each record's bytes can be read again.
func readEveryWay(t *testing.T, name, content string, options format.Options) outcome {
	t.Helper()
	whole := read(strings.NewReader(content), name, options, record.Limit{Records: 1000, Bytes: 1 << 20})
	single := read(iotest.DataErrReader(&halting{Reader: strings.NewReader(content)}), name, options, record.Limit{Records: 1, Bytes: 1})
	if fmt.Sprint(whole.records, whole.lines, whole.raws, whole.err) != fmt.Sprint(single.records, single.lines, single.raws, single.err) {
		t.Fatalf("read at once: %.500q %v\nread bit by bit: %.500q %v", whole.records, whole.err, single.records, single.err)
	}

	var stored format.Options
	encoded, err := json.Marshal(whole.replay)
	if err == nil {
		err = json.Unmarshal(encoded, &stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range whole.records[:min(len(whole.records), 50)] {
		if strings.HasPrefix(want, "!") || !value.Clean([]byte(whole.raws[i])) || strings.HasPrefix(whole.raws[i], "\ufeff") {
			continue
		}
		again := read(bytes.NewReader([]byte(whole.raws[i])), "", stored, record.Limit{Records: 10, Bytes: 1 << 20})
		if !slices.Equal(again.records, []string{want}) || again.err != nil {
			t.Fatalf("%q was %q, and is read again as %q, %v", whole.raws[i], want, again.records, again.err)
		}
	}
	return whole
}

// An example is an input, and what must come of it.
type example struct {
	name, content string
	options       format.Options
	want          []string
	lines         []int64
	note, err     string // part of each
}

func run(t *testing.T, file string, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			got := readEveryWay(t, file, e.content, e.options)
			if !slices.Equal(got.records, e.want) {
				t.Errorf("records:\n got %.300q\nwant %.300q", got.records, e.want)
			}
			if e.lines != nil && !slices.Equal(got.lines, e.lines) {
				t.Errorf("lines: got %v, want %v", got.lines, e.lines)
			}
			if (got.notes == "") != (e.note == "") || !strings.Contains(got.notes, e.note) {
				t.Errorf("notes: got %q, want %q", got.notes, e.note)
			}
			if (got.err == nil) != (e.err == "") || !strings.Contains(fmt.Sprint(got.err), e.err) {
				t.Errorf("error: got %v, want %q", got.err, e.err)
			}
		})
	}
}

// fuzz searches from the examples for input that crashes a reader or that readEveryWay faults.
func fuzz(f *testing.F, file string, examples []example) {
	for i, e := range examples {
		if len(e.content) < 10<<10 {
			f.Add(e.content, uint8(i))
		}
	}
	f.Fuzz(func(t *testing.T, content string, i uint8) {
		readEveryWay(t, file, content, examples[int(i)%len(examples)].options)
	})
}

func list(records ...string) []string { return records }

// A decompressor may give its error once, and then act as if the file had ended.
func TestNoReadErrorIsLost(t *testing.T) {
	for name, content := range map[string]string{"t.csv": "a\n1\n2\n", "t.jsonl": "{}\n{}\n", "t.json": "[{}]\n", "t.xml": "<a b=''/>\n", "t.parquet": "PAR1\x15.."} {
		for size := range len(content) {
			r := io.MultiReader(strings.NewReader(content[:size]), &failingOnce{})
			if got := read(r, name, format.Options{}, record.Limit{Records: 1}); !errors.Is(got.err, io.ErrClosedPipe) {
				t.Errorf("%s after %d bytes: got %q, %v", name, size, got.records, got.err)
			}
		}
	}
}

type failingOnce struct{ failed bool }

func (f *failingOnce) Read([]byte) (int, error) {
	if f.failed {
		return 0, io.EOF
	}
	f.failed = true
	return 0, io.ErrClosedPipe
}
