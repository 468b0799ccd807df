package query

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// The sizes of a page.
const (
	defaultLimit = 100
	maxLimit     = 1000
)

// comparisons are the endings of a filter's name.
var comparisons = map[string]string{"eq": "IN", "gt": ">", "gte": ">=", "lt": "<", "lte": "<=", "null": "IS"}

// cursor is where a page ended: at a key, or for a table without one at a count.
type cursor struct {
	After  [][]byte     `json:"a,omitempty"`
	Kinds  []value.Kind `json:"k,omitempty"`
	Offset uint32       `json:"o,omitempty"`
}

var errCursor = Mistake("the cursor is not one of this document type; give next as it came")

// List returns {"documents": […], "next": cursor} for the filters, limit and cursor in params.
func (r *Reader) List(ctx context.Context, params url.Values) ([]byte, error) {
	q, limit := r.selectAll(), defaultLimit
	var at cursor
	for _, name := range slices.Sorted(maps.Keys(params)) {
		var err error
		switch text := params.Get(name); name {
		case "limit":
			if limit, err = strconv.Atoi(text); err != nil || limit < 1 || limit > maxLimit {
				err = mistake("limit: give a number from 1 to %d", maxLimit)
			}
		case "cursor":
			if spelled, bad := base64.RawURLEncoding.DecodeString(text); text != "" && (bad != nil || json.Unmarshal(spelled, &at) != nil) {
				err = errCursor
			}
		default:
			err = r.filter(&q, name, params[name])
		}
		if err != nil {
			return nil, err
		}
	}
	columns, unique := order(r.Plan.Table)
	if at.After != nil {
		if err := r.after(&q, columns, at); err != nil {
			return nil, err
		}
	}
	if len(columns) > 0 {
		q.Add(" ORDER BY " + r.Dialect.List(columns))
	}
	q.Add(" LIMIT " + strconv.Itoa(limit+1) + " OFFSET " + strconv.FormatUint(uint64(at.Offset), 10))
	nodes, err := r.nodes(ctx, q, r.Plan.Table.Columns)
	if err != nil {
		return nil, err
	}

	next := []byte("null")
	if len(nodes) > limit {
		nodes, at = nodes[:limit], cursor{Offset: at.Offset + uint32(limit)}
		if unique {
			at = cursor{}
			for _, c := range columns {
				last, i := nodes[limit-1], slices.Index(r.Plan.Table.Columns, c)
				at.After, at.Kinds = append(at.After, last.row[i]), append(at.Kinds, last.columns[i].Type.Kind)
			}
		}
		spelled, _ := json.Marshal(at) // bytes and a number always can be
		next = value.AppendString(nil, base64.RawURLEncoding.AppendEncode(nil, spelled))
	}
	err = r.addChildren(ctx, r.Plan, nodes)
	out := []byte(`{"documents":[`)
	for _, n := range nodes {
		out = n.appendJSON(separated(out))
	}
	return append(append(append(out, `],"next":`...), next...), '}'), err
}

// after adds the condition that a row comes after the cursor's.
func (r *Reader) after(q *store.Select, columns []*store.Column, at cursor) error {
	if len(at.After) != len(columns) || len(at.Kinds) != len(columns) {
		return errCursor
	}
	var args []store.Arg
	for i, text := range at.After {
		c := columns[i]
		if c.Type.Kind == value.Any && at.Kinds[i] <= value.Bytes {
			c = &store.Column{Type: value.Type{Kind: at.Kinds[i]}}
		}
		args = append(args, r.stored(c, text))
	}
	q.Add(" AND ("+r.Dialect.List(columns)+") > (", args...)
	q.Add(")")
	if len(columns) == 1 {
		return nil
	}
	// The same again, column by column: only so does MySQL start in the index at that row, rather than at the first.
	for i, c := range columns {
		name := r.Dialect.Quote(c.Name)
		if q.Add(" AND ("+name+" > ", args[i]); i < len(columns)-1 {
			q.Add(" OR "+name+" = ", args[i])
		}
	}
	q.Add(strings.Repeat(")", len(columns)))
	return nil
}

// filter adds column=value, which may be repeated for any of several, or column.gte=value and its like.
func (r *Reader) filter(q *store.Select, name string, values []string) error {
	comparison := comparisons["eq"]
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && comparisons[name[dot+1:]] != "" && r.Plan.Table.Column(name) == nil {
		name, comparison = name[:dot], comparisons[name[dot+1:]]
	}
	c := r.Plan.Column(name)
	switch {
	case c == nil || !strings.EqualFold(c.Name, name): // with punctuation ignored, id>=5 would find id 5
		return mistake("there is no column %q to filter by; did you mean %s? A range is column.gte, .gt, .lte or .lt",
			name, document.Nearest(name, strings.Split(store.Names(r.Plan.Table.Columns), ", ")))
	case c.Type.Kind == value.JSON || c.Type.Kind == value.Array:
		if comparison != "IS" {
			return mistake("%s holds %s, which filters cannot compare; use a named query", c.Name, c.Type.Kind)
		}
	}
	if len(values) > 1 && comparison != "IN" || len(values) > maxLimit {
		return mistake("%s is given too many times", name)
	}
	if comparison != "IS" {
		return r.compare(q, c, comparison, values)
	}
	null, err := strconv.ParseBool(values[0])
	if err != nil {
		return mistake("%s.null: give true or false", name)
	} else if !null {
		comparison += " NOT"
	}
	q.Add(" AND " + r.Dialect.Quote(c.Name) + " " + comparison + " NULL")
	return nil
}
