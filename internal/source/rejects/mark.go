package rejects

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/record"
)

// Marked is a reject with its text cut at the faulty fields.
type Marked struct {
	ledger.ShownReject
	Header []string `json:"header,omitempty"` // the names of the fields, if the text does not give them
	Parts  []Part   `json:"parts"`
}

// Part is a piece of a reject's text. A faulty one is empty if its field is.
type Part struct {
	Text   string `json:"text"`
	Faulty bool   `json:"faulty,omitempty"`
}

type span struct{ from, to int }

// Mark finds the fields that fill the columns which a reject blames. It marks none that are absent or computed.
func Mark(load ledger.Load, r ledger.Reject) (Marked, error) {
	settings, err := settingsOf(load)
	p := parser{options: settings.Reading}
	marked := Marked{ShownReject: r.Shown(), Header: p.header()}
	names := fieldsFor(&settings.Type, strings.Split(r.Column, ", "))
	blamed := func(field string) bool {
		return r.Column != "" && slices.ContainsFunc(names, func(name string) bool { return document.Alike(name, field) })
	}
	var spans []span
	if marked.Header == nil {
		spans = namedSpans(r, blamed)
	} else if p.reject(r).fault == nil {
		spans = placedSpans(&p.batch, len(r.Raw), blamed)
	}
	at := 0
	for _, s := range spans {
		if s.from >= at && s.to <= len(r.Raw) {
			marked.Parts, at = append(marked.Parts, Part{string(r.Raw[at:s.from]), false}, Part{string(r.Raw[s.from:s.to]), true}), s.to
		}
	}
	marked.Parts = append(marked.Parts, Part{Text: string(r.Raw[at:])})
	return marked, err
}

// fieldsFor returns the names under which the columns' values may stand, in a record or its children.
func fieldsFor(t *document.Type, columns []string) []string {
	names := slices.Clone(columns)
	for _, pair := range slices.Concat(t.Fields, t.Add) {
		if pair.With != "" && slices.Contains(columns, pair.Column) {
			names = append(names, pair.With, pair.With[strings.LastIndex(pair.With, ".")+1:])
		}
	}
	for _, child := range t.Children {
		names = append(names, fieldsFor(child.Type, columns)...)
	}
	return names
}

// placedSpans finds fields in the one record of a batch. A field that had to be decoded is all between its neighbours.
func placedSpans(b *record.Batch, length int, blamed func(string) bool) (spans []span) {
	fields, start := b.FieldsOf(0), int(b.Records[0].Start)
	for i, f := range fields {
		if !blamed(b.Names[f.Name]) {
			continue
		}
		s := span{int(f.Start) - start, int(f.End) - start}
		if f.Decoded {
			s = span{0, length}
			for n, other := range fields {
				if !other.Decoded && n < i {
					s.from = int(other.End) - start + 1
				} else if !other.Decoded {
					s.to = min(s.to, int(other.Start)-start-1)
				}
			}
		}
		if 0 <= s.from && s.from <= s.to {
			spans = append(spans, s)
		}
	}
	return spans
}

// named finds a name and its plain value: a JSON member, an XML element's text, or an XML attribute.
var named = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"\s*:\s*("(?:[^"\\]|\\.)*"|[\w.+-]+)|<(?:[\w.-]+:)?([^\s<>/]+)>([^<]*)</|([^\s<>=:"]+)\s*=\s*("[^"]*")`)

// namedSpans finds fields at any depth. Of several children's, it takes those whose value the message quotes.
func namedSpans(r ledger.Reject, blamed func(string) bool) []span {
	var all, quoted []span
	for _, match := range named.FindAllSubmatchIndex(r.Raw, -1) {
		for group := range slices.Chunk(match[2:], 4) {
			if group[0] < 0 || !blamed(string(r.Raw[group[0]:group[1]])) {
				continue
			}
			s := span{group[2], group[3]}
			if all = append(all, s); strings.Contains(r.Message, `"`+strings.Trim(string(r.Raw[s.from:s.to]), `"`)+`"`) {
				quoted = append(quoted, s)
			}
		}
	}
	if quoted != nil && !strings.Contains(r.Column, ", ") {
		return quoted
	}
	return all
}
