package rejects

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// Edits are the records of an edited export, by the id of their reject.
type Edits struct {
	records map[int64]parsed
	tabular bool // so that each has every column, whether or not its record did
}

// ReadEdits reads a whole edited export.
func ReadEdits(r record.Reader) (*Edits, error) {
	e := &Edits{records: map[int64]parsed{}, tabular: r.Header() != nil}
	var b record.Batch
	for {
		if err := r.Read(&b, record.Limit{Records: 4096, Bytes: 1 << 20}); errors.Is(err, io.EOF) {
			return e, nil
		} else if err != nil {
			return nil, err
		}
		for i := range b.Records {
			if err := e.add(take(&b, i)); err != nil {
				return nil, document.Mistaken("", "line %d: %v; nothing was retried", b.Records[i].Line, err)
			}
		}
	}
}

// EditText returns the edit that gives one reject other text, in its own format.
func EditText(id int64, text []byte) *Edits {
	return &Edits{records: map[int64]parsed{id: {fields: []field{{rawField, text, value.String}}}}}
}

func (e *Edits) add(p parsed) error {
	if p.fault != nil {
		return errors.New(p.fault.Message)
	}
	for i, f := range p.fields {
		if e.tabular {
			p.fields[i].name, p.fields[i].text = string(unescape([]byte(f.name))), unescape(f.text)
		}
	}
	given := p.remove(idField)
	id, err := strconv.ParseInt(strings.TrimSuffix(string(bytes.TrimSpace(given)), ".0"), 10, 64)
	if _, repeated := e.records[id]; err != nil {
		return fmt.Errorf("%s is %q; keep that field as rowdock rejects export wrote it", idField, given)
	} else if repeated {
		return fmt.Errorf("reject %d is there twice; keep one", id)
	}
	p.remove(reasonField)
	e.records[id] = p
	return nil
}

func unescape(text []byte) []byte {
	if isFormula(text) {
		return bytes.TrimPrefix(text, []byte("'"))
	}
	return text
}

// remove takes a field out of the record, and returns its text.
func (p *parsed) remove(name string) (text []byte) {
	if i := slices.IndexFunc(p.fields, func(f field) bool { return f.name == name }); i >= 0 {
		if p.fields[i].form != value.Nothing {
			text = p.fields[i].text
		}
		p.fields = slices.Delete(slices.Clone(p.fields), i, i+1)
	}
	return text
}

// apply returns a reject's edited record. What the export's format could not
// say of a field, such as that it was absent, is taken from the original.
func (e *Edits) apply(id int64, original parsed, from *parser, untyped bool) parsed {
	edited := e.records[id]
	raw := edited.remove(rawField)
	filled := slices.ContainsFunc(edited.fields, func(f field) bool { return len(f.text) > 0 })
	if len(raw) > 0 && !filled {
		return from.parse(raw)
	}
	var fields []field
	for _, f := range edited.fields {
		i := slices.IndexFunc(original.fields, func(o field) bool { return o.name == f.name })
		var was field
		if i >= 0 {
			was = original.fields[i]
		}
		switch {
		case !e.tabular && f.form == value.String && (untyped || i >= 0 && was.form.Untyped()): // as in XML and workbooks too
			f.form = value.Quoted
		case !e.tabular:
		case i < 0 && len(f.text) == 0 && f.form == value.Bare && (original.fault == nil || !slices.Contains(from.header(), f.name)):
			continue
		case i >= 0 && bytes.Equal(was.text, f.text): // spreadsheets drop quotes
			f.form = cmp.Or(was.form, f.form)
		}
		fields = append(fields, f)
	}
	return parsed{fields: fields}
}
