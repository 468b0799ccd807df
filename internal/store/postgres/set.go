package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// setQuery runs a statement as one query over the relation s, which is made of
// an array for each column that the query mentions. It needs no temporary table.
type setQuery struct {
	store.Clauses
	conn   *conn
	items  []string // the select list of s
	names  []string // and the names in it
	arrays []array  // and what fills them
	place  string   // the column of s that says where each stored row is, if that is known
}

type array struct {
	wire [1]wire
	cell func(row int32) value.Value
}

// rowNumber is the column of s that tells its rows apart.
const rowNumber = "s.rowdock_row"

func newSetQuery(c *conn, st *store.Statement, presence []store.Presence) *setQuery {
	q := &setQuery{conn: c}
	q.Clauses = store.Clauses{
		Statement: st, Quote: dialect.Quote, Presence: presence, Value: q.value, IsAbsent: q.isAbsent,
		Sum: func(_ int, a, b string) string { return a + " + " + b },
	}
	q.include("rowdock_row", "", wireOf(&value.Type{Kind: value.Int, Bits: 32}, 0), func(row int32) value.Value { return value.OfInt(int64(row)) })
	return q
}

var arrayTypes = map[uint32]string{
	pgtype.BoolOID: "bool", pgtype.Int2OID: "int2", pgtype.Int4OID: "int4", pgtype.Int8OID: "int8",
	pgtype.Float4OID: "float4", pgtype.Float8OID: "float8", pgtype.NumericOID: "numeric", pgtype.ByteaOID: "bytea",
	pgtype.DateOID: "date", pgtype.TimeOID: "time", pgtype.TimestampOID: "timestamp",
	pgtype.TimestamptzOID: "timestamptz", pgtype.UUIDOID: "uuid", pgtype.JSONBOID: "jsonb", pgtype.TextOID: "text",
	pgtype.TIDOID: "tid",
}

// include adds a column to s unless it is there, and returns its name.
func (q *setQuery) include(name, cast string, w wire, cell func(row int32) value.Value) string {
	name = dialect.Quote(name)
	if slices.Contains(q.names, name) {
		return "s." + name
	}
	q.arrays = append(q.arrays, array{[1]wire{w}, cell})

	// The subquery hides the array's length from the planner, which would
	// otherwise scan the whole table for every batch rather than use its index.
	q.names = append(q.names, name)
	q.items = append(q.items, fmt.Sprintf("unnest((SELECT $%d::%s[]))%s AS %s", len(q.arrays), arrayTypes[w.oid], cast, name))
	return "s." + name
}

func (q *setQuery) value(at int) string {
	c := q.Columns[at]
	cast := "::" + c.BaseType
	if q.Verb == store.Screen && c.Type.Kind != value.Other {
		cast = "::" + c.FullType // as a CHECK would see it; the value is known to fit
	}
	if c.Collation != "" {
		cast += " COLLATE " + c.Collation
	}
	return q.include(c.Name, cast, wireOf(&c.Type, 0), func(row int32) value.Value { return q.Row(row)[at] })
}

func (q *setQuery) isAbsent(at int) string {
	return q.include("rowdock_absent_"+strconv.Itoa(at), "", wireOf(&value.Type{Kind: value.Bool}, 0), func(row int32) value.Value {
		if q.Row(row)[at].Absent() {
			return value.OfInt(1)
		}
		return value.OfInt(0)
	})
}

// source spells s. It comes last, once every column has been mentioned.
func (q *setQuery) source() string { return "(SELECT " + strings.Join(q.items, ", ") + ") s" }

func (q *setQuery) where() string {
	if q.place == "" {
		return q.Where()
	}
	return "t.ctid = " + q.place + " AND " + q.Where() // another row may have come to that place
}

func (q *setQuery) returning() string {
	return store.Join(q.Returning, "", func(c *store.Column) string { return ", t." + dialect.Quote(c.Name) })
}

// encode returns the arrays for some rows. They last until the connection's buffer is used again.
func (q *setQuery) encode(rows []int32) params {
	buffer, ends := q.conn.buffer[:0], make([]int, len(q.arrays))
	for i, a := range q.arrays {
		for _, n := range [...]uint32{1, 1, a.wire[0].oid, uint32(len(rows)), 1} { // dimensions, has nulls, type, length, first index
			buffer = be.AppendUint32(buffer, n)
		}
		for _, row := range rows {
			buffer = appendValues(buffer, a.wire[:], []value.Value{a.cell(row)})
		}
		ends[i] = len(buffer)
	}
	q.conn.buffer = buffer
	p, start := params{formats: []int16{pgtype.BinaryFormatCode}}, 0
	for _, end := range ends {
		p.values, start = append(p.values, buffer[start:end]), end
	}
	return p
}

// exec runs the query for the picked rows, or for each step. Steps are planned once, and sent together.
func (q *setQuery) exec(ctx context.Context, sql string, each func(store.Row)) (affected int64, err error) {
	if q.Steps == nil {
		return q.conn.execParams(ctx, sql, q.encode(q.Pick), each)
	}
	_, err = q.conn.pipeline(ctx, func(pipeline *pgconn.Pipeline) {
		pipeline.SendPrepare("", sql, nil)
		for _, step := range q.Steps {
			p := q.encode(step)
			pipeline.SendQueryPrepared("", p.values, p.formats, nil)
		}
	}, each)
	return 0, err
}

// hits runs a query whose columns are a row, a mark and the returned values.
func (q *setQuery) hits(ctx context.Context, sql string) (hits []store.Hit, affected int64, err error) {
	affected, err = q.exec(ctx, sql, func(row store.Row) {
		if hits == nil && q.Verb != store.Screen {
			hits = make([]store.Hit, 0, len(q.Pick))
		}
		hits = append(hits, store.Hit{Row: int32(row.Int(0)), Mark: int32(row.Int(1)), Values: row[2:].Clone()})
	})
	return hits, affected, err
}

func (q *setQuery) run(ctx context.Context) (result store.Result, err error) {
	table, hit := dialect.Table(q.Table.Name)+" AS t", rowNumber+", 0"+q.returning()
	var sql string
	switch q.Verb {
	case store.Insert:
		return q.insert(ctx)
	case store.Screen:
		return q.screen(ctx)
	case store.Update:
		set, where := q.Assignments(), q.where()
		if sql = "UPDATE " + table + " SET " + set + " FROM " + q.source() + " WHERE " + where + " RETURNING " + hit; set == "" {
			sql = "SELECT " + hit + " FROM " + q.source() + ", " + table + " WHERE " + where
		}
	case store.Delete:
		where := q.where()
		sql = "DELETE FROM " + table + " USING " + q.source() + " WHERE " + where + " RETURNING " + hit
	case store.Find:
		mark, where := q.Mark(), q.where()
		sql = "SELECT " + rowNumber + ", " + mark + q.returning() + " FROM " + q.source() + ", " + table + " WHERE " + where
	case store.Group:
		key := store.Join(q.Key, ", ", q.value)
		sql = fmt.Sprintf("SELECT * FROM (SELECT %[1]s AS this, min(%[1]s) OVER (PARTITION BY %s) AS first FROM %s) g WHERE this > first",
			rowNumber, key, q.source())
	}
	result.Hits, _, err = q.hits(ctx, sql)
	return result, err
}

// insert does what COPY cannot. Like COPY, it stores values given for identity columns.
func (q *setQuery) insert(ctx context.Context) (result store.Result, err error) {
	sql := "INSERT INTO " + dialect.Table(q.Table.Name) + " AS t "
	given, _ := q.Given(q.Presence)
	if len(given) > 0 {
		sql += "(" + dialect.List(q.ColumnsAt(given)) + ") OVERRIDING SYSTEM VALUE "
	}
	values := store.Join(given, ", ", q.Inserted)
	sql += "SELECT " + values + " FROM " + q.source()
	if q.Returning != nil {
		sql += " RETURNING 0, 0" + q.returning()
	}
	hits, affected, err := q.hits(ctx, sql)
	// Rows come back in the order in which they went in.
	for i := range hits {
		hits[i].Row = q.Pick[i]
	}
	return store.Result{Hits: hits, Dropped: max(0, len(q.Pick)-int(affected))}, err
}
