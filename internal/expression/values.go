package expression

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/value"
)

// The values in an expression are nil, bool, string, decimal.Decimal, field and lists of them.

// field is a record's value, which stays as it was spelled until it is used.
type field struct {
	text []byte
	form value.Form
	*reader
}

// reader reads what a path leads to, as a column of each type would.
type reader struct {
	path           string // empty for a time in the expression itself
	spelling       value.Spelling
	numbers, times *value.Parser
}

func newReader(path string, r value.Reading) *reader {
	return &reader{path, r.Spelling, value.NewParser(value.Type{Kind: value.Decimal}, r), value.NewParser(value.Type{Kind: value.Instant, Scale: 9}, r)}
}

var (
	plain  = newReader("-", value.Reading{})
	truths = value.NewParser(value.Type{Kind: value.Bool}, value.Reading{})
)

func (r *reader) field(text []byte, form value.Form) any {
	if form == value.Nothing || form == value.Bare && len(text) == 0 || r.spelling.MeansNull(text, form) {
		return nil
	}
	return field{text, form, r}
}

func asField(v any) field {
	if f, ok := v.(field); ok {
		return f
	}
	return field{[]byte(text(v)), value.String, plain}
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func isNumber(v any) bool {
	f, _ := v.(field)
	return is[decimal.Decimal](v) || f.form == value.Number
}

func isTime(v any) bool {
	f, ok := v.(field)
	return ok && f.path == ""
}

// ValueError says that text is not what an operator needs.
type ValueError struct {
	*value.Fault
	text []byte
}

func (e ValueError) Error() string { return record.Quote(e.text) + " " + e.Phrase }

// mayBe reports whether a conversion succeeded, or waits only for a spelling to be settled.
func mayBe(err error) bool {
	failure, _ := errors.AsType[ValueError](err)
	return err == nil || failure.Fault != nil && failure.Code == value.Unsettled
}

func (f field) parse(p *value.Parser) (value.Value, error) {
	form, spelled := value.String, []byte(strings.TrimSpace(string(f.text)))
	if f.form == value.Number {
		form = value.Number
	}
	parsed, fault := p.Parse(&value.Scratch{}, spelled, form)
	if fault != nil {
		return parsed, ValueError{fault, spelled}
	}
	return parsed, nil
}

func number(v any) (decimal.Decimal, error) {
	if n, ok := v.(decimal.Decimal); ok {
		return n, nil
	}
	f := asField(v)
	parsed, err := f.parse(f.numbers)
	if err != nil {
		return decimal.Zero, err
	}
	return decimal.NewFromString(string(parsed.Bytes()))
}

func moment(v any) (time.Time, error) {
	f := asField(v)
	parsed, err := f.parse(f.times)
	return parsed.Time(), err
}

func truth(v any) (bool, error) {
	if b, ok := v.(bool); ok || v == nil {
		return b, nil
	}
	parsed, err := asField(v).parse(truths)
	return parsed.Int() == 1, err
}

func text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case field:
		return string(v.text)
	case decimal.Decimal:
		return v.StringFixed(max(0, -v.Exponent()))
	}
	return fmt.Sprint(v)
}

func validText(v any) (string, error) {
	if s := text(v); utf8.ValidString(s) {
		return s, nil
	}
	return "", errors.New("a field is not valid UTF-8")
}

// items returns the elements of a list in the expression or in a record.
func items(v any) (list []any, ok bool) {
	f, isField := v.(field)
	var elements []jsontext.Value
	if !isField || f.form != value.List || json.Unmarshal(f.text, &elements, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		list, ok = v.([]any)
		return list, ok
	}
	for _, element := range elements {
		form := value.FormOf(element[0])
		if form == value.String {
			element, _ = jsontext.AppendUnquote(nil, element) // it mends what is not UTF-8
		}
		list = append(list, f.field(element, form))
	}
	return list, true
}
