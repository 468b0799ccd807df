// Package query reads documents and the rows of named queries as JSON. What a
// reader gives is always bound as an argument, and never becomes SQL.
package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Mistake is a request that its reader must mend.
type Mistake string

func (m Mistake) Error() string { return string(m) }

func mistake(format string, args ...any) error { return Mistake(fmt.Sprintf(format, args...)) }

// ErrNotFound means that no document has the key.
var ErrNotFound = errors.New("no document has this key")

// maxAnswer is the most bytes in an answer.
const maxAnswer = 64 << 20

var errTooLarge = Mistake("the answer would be larger than " + record.Size(maxAnswer) + "; ask for less")

// run runs a query. A value that the database refuses is the reader's.
func run(ctx context.Context, tx store.Tx, q store.Select, visit func([]*store.Column, store.Row) error) error {
	err := tx.Select(ctx, q, visit)
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		return Mistake(refusal.Error())
	}
	return err
}

var untyped = value.NewParser(value.Type{Kind: value.Any}, value.Reading{})

// Named runs a named query, and returns {"rows": […]}.
func Named(ctx context.Context, tx store.Tx, q *config.Query, params url.Values) ([]byte, error) {
	for name, values := range params {
		if !slices.Contains(q.Params, name) {
			return nil, mistake("%s has no parameter %q; it has %v", q.Name, name, slices.Compact(slices.Sorted(slices.Values(q.Params))))
		} else if len(values) > 1 {
			return nil, mistake("%s is given twice; keep one", name)
		}
	}
	selected := store.Select{Parts: q.Parts}
	for i, name := range q.Params {
		if !params.Has(name) {
			return nil, mistake("%s needs the parameter %s; add ?%[2]s=…", q.Name, name)
		}
		text, form := []byte(params.Get(name)), value.String
		// Where parameters have no type, 1.10 must still equal the text 1.10, and be greater than the sum 1.
		if isNumber(params.Get(name)) && (spellsItself(params.Get(name)) || !equality.MatchString(q.Parts[i])) {
			form = value.Number
		}
		v, fault := untyped.Parse(&value.Scratch{}, text, form)
		if fault != nil {
			return nil, mistake("%s %s", name, fault.Phrase)
		}
		selected.Args = append(selected.Args, store.Arg{Kind: value.Any, Value: v})
	}
	out := []byte(`{"rows":[`)
	err := run(ctx, tx, selected, func(columns []*store.Column, row store.Row) error {
		if out = append(document.AppendMembers(append(separated(out), '{'), columns, row), '}'); len(out) > maxAnswer {
			return errTooLarge
		}
		return nil
	})
	return append(out, "]}"...), err
}

var equality = regexp.MustCompile(`(?i)([^<>]=|<>|\blike|\bin\s*\(|^\s*,)\s*$`)

// spellsItself reports whether a number is the same text after it has been read and written.
func spellsItself(number string) bool {
	f, _ := strconv.ParseFloat(number, 64)
	_, notWhole := strconv.ParseInt(number, 10, 64)
	return notWhole == nil && number != "-0" || strconv.FormatFloat(f, 'f', -1, 64) == number
}

func isNumber(text string) bool {
	return json.Valid([]byte(text)) && value.FormOf(text[0]) == value.Number && strings.TrimSpace(text) == text
}

// separated readies a JSON list for its next element.
func separated(list []byte) []byte {
	if list[len(list)-1] == '[' {
		return list
	}
	return append(list, ',')
}
