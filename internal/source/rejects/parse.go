// Package rejects repairs rejects: it writes them out to be edited, and is the
// source from which they are retried.
package rejects

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// settingsOf returns a load's stored settings, made to read one reject's bytes.
func settingsOf(load ledger.Load) (config.Load, error) {
	var settings config.Load
	err := json.Unmarshal([]byte(load.Settings), &settings)
	settings.Reading = format.Options{}
	if err = errors.Join(err, json.Unmarshal([]byte(load.Replay), &settings.Reading)); err != nil {
		return settings, fmt.Errorf("the stored settings of load %d cannot be read: %w", load.ID, err)
	}
	return settings, nil
}

// parsed is one record, free of the batch that it was read in.
type parsed struct {
	fields []field
	fault  *record.Fault
}

type field struct {
	name string
	text []byte
	form value.Form
}

func take(b *record.Batch, i int) parsed {
	fields := b.FieldsOf(i)
	p, texts := parsed{slices.Grow([]field(nil), len(fields)), b.Records[i].Fault}, make([]byte, 0, len(b.Raw(i)))
	for _, f := range fields {
		start := len(texts)
		texts = append(texts, b.Text(f)...)
		p.fields = append(p.fields, field{b.Names[f.Name], slices.Clip(texts[start:]), f.Form})
	}
	return p
}

// parser reads the bytes of one load's rejects.
type parser struct {
	options format.Options
	batch   record.Batch
	buffer  bufio.Reader // or format.Open would make one for each reject
}

func (p *parser) parse(raw []byte) parsed {
	p.buffer.Reset(bytes.NewReader(raw))
	reader, err := format.Open(&p.buffer, "", p.options)
	if err == nil {
		defer reader.Close()
		err = reader.Read(&p.batch, record.Limit{Records: 2, Bytes: len(raw) + 1})
	}
	switch {
	case errors.Is(err, io.EOF):
		return parsed{fault: record.Unreadable("not one record", "it is empty; to be rid of it, use rowdock rejects drop")}
	case err != nil:
		return parsed{fault: record.Unreadable("not one record", "%v", err)}
	case len(p.batch.Records) > 1:
		return parsed{fault: record.Unreadable("not one record", "it has several lines; mend it into one")}
	}
	return take(&p.batch, 0)
}

// reject reads a stored reject. What is kept of an oversized record is only its start.
func (p *parser) reject(r ledger.Reject) parsed {
	if r.Code == record.Truncated {
		return parsed{fault: &r.Fault}
	}
	return p.parse(r.Raw)
}

// header returns the names of the load's fields, if its format has a header.
func (p *parser) header() []string {
	reader, err := format.Open(bytes.NewReader(nil), "", p.options)
	if err != nil {
		return nil
	}
	defer reader.Close()
	return reader.Header()
}

// names numbers field names. A name that a record repeats gets a number for each time.
type names struct {
	list    []string
	places  map[string][]int // in list[:indexed]
	indexed int

	last        []field // of the record before, whose names the next mostly has
	lastNumbers []int
}

func (n *names) numbers(p parsed) []int {
	if slices.EqualFunc(p.fields, n.last, func(a, b field) bool { return a.name == b.name }) {
		return n.lastNumbers
	} else if n.places == nil {
		n.places = map[string][]int{}
	}
	numbers, times := make([]int, len(p.fields)), make(map[string]int, len(p.fields))
	for i, f := range p.fields {
		if n.index(); times[f.name] == len(n.places[f.name]) {
			n.list = append(n.list, f.name)
			n.index()
		}
		numbers[i] = n.places[f.name][times[f.name]]
		times[f.name]++
	}
	n.last, n.lastNumbers = p.fields, numbers
	return numbers
}

func (n *names) index() {
	for _, name := range n.list[n.indexed:] {
		n.places[name] = append(n.places[name], n.indexed)
		n.indexed++
	}
}

// put adds a record to a batch whose names n numbers.
func (n *names) put(b *record.Batch, line int64, p parsed) {
	start := len(b.Data)
	for i, number := range n.numbers(p) {
		from := len(b.Data)
		b.Data = append(b.Data, p.fields[i].text...)
		b.Fields = append(b.Fields, record.Field{Start: uint32(from), End: uint32(len(b.Data)), Name: uint16(number), Form: p.fields[i].form})
		b.Data = append(b.Data, ' ') // so that two broken characters cannot pass for a whole one
	}
	b.Add(line, start, len(b.Data), p.fault)
	b.Names = slices.Clip(n.list)
}
