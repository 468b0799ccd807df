package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rowdock/rowdock/internal/record"
	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Reject is a row of rowdock_rejects.
type Reject struct {
	ID, Load       int64
	Target, Source string
	Line, Number   int64  // where the record starts, and its place in the load from 1
	Position       string // of its message, if it came in one
	Envelope       string // what its document type uses of that message, as JSON
	record.Fault
	Raw                  []byte
	RejectedAt, ClosedAt time.Time
	Resolution           string // how it was closed
}

func (r *Reject) cells() []cell {
	var text value.Type
	digest := cell{"cause_digest", integer, func() value.Value { return value.OfInt(causeDigest(r.Cause)) }, func(value.Value) {}}
	return []cell{
		intCell("id", &r.ID), intCell("load_id", &r.Load), textCell("target_table", shortText, &r.Target),
		textCell("source", text, &r.Source), intCell("line", &r.Line), intCell("record_number", &r.Number),
		orNull(textCell("position", text, &r.Position)), orNull(textCell("envelope", text, &r.Envelope)),
		orNull(textCell("column_name", text, &r.Column)), textCell("code", text, &r.Code),
		textCell("cause", text, &r.Cause), digest, textCell("message", text, &r.Message), bytesCell("raw", &r.Raw),
		timeCell("rejected_at", &r.RejectedAt), timeCell("closed_at", &r.ClosedAt), orNull(textCell("resolution", text, &r.Resolution)),
	}
}

// causeDigest stands for a cause in an index, where a text of any length cannot.
func causeDigest(cause string) int64 { return int64(xxh3.HashString(Storable(cause))) }

// AddRejects stores rejects by the store's bulk path. Those with an ID keep it.
func (l *Ledger) AddRejects(ctx context.Context, tx store.Tx, rejects []Reject) error {
	return addAll(ctx, l, tx, rejectsTable, rejects)
}

// InsertAll inserts rows that are not records, so that no refusal of them can pass for a record's.
func InsertAll(ctx context.Context, tx store.Tx, table *store.Table, rows *store.Rows) error {
	err := insertAll(ctx, tx, table, rows)
	if refusal, ok := errors.AsType[*store.Refusal](err); ok {
		return fmt.Errorf("%s refused a row: %s", table.Name.Table, refusal.Error())
	}
	return err
}

func insertAll(ctx context.Context, tx store.Tx, table *store.Table, rows *store.Rows) error {
	result, err := tx.Run(ctx, &store.Statement{Verb: store.Insert, Table: table, Rows: rows, Pick: all(rows)})
	if err == nil && len(result.Refused) > 0 {
		return &result.Refused[0]
	}
	return err
}

func all(rows *store.Rows) []int32 {
	pick := make([]int32, len(rows.Values)/len(rows.Columns))
	for i := range pick {
		pick[i] = int32(i)
	}
	return pick
}

// RejectFilter selects open rejects. Its zero parts select all.
type RejectFilter struct {
	Filter
	Code, Cause string
	IDs         []int64
	Page        int // the most to return at once, or 0 for thousands
}

func (f RejectFilter) where() (where string, args []store.Arg) {
	where, args = f.Filter.where("load_id")
	if f.Code != "" {
		where, args = where+" AND code = ?", append(args, store.Text(f.Code))
	}
	if f.Cause != "" {
		where, args = where+" AND cause_digest = ?", append(args, store.Int(causeDigest(f.Cause)))
	}
	if f.IDs != nil {
		where += " AND " + idIn(f.IDs)
	}
	return where + " AND closed_at IS NULL", args
}

const pageRejects, pageBytes = 10_000, 4 << 20

// Rejects returns the next open rejects after an id, in order.
func (l *Ledger) Rejects(ctx context.Context, tx store.Tx, f RejectFilter, after int64) ([]Reject, error) {
	where, args := f.where()
	return selectPage[Reject](ctx, l, tx, "raw", cmp.Or(f.Page, pageRejects), pageBytes, "{rejects} WHERE "+where+" AND id > ? ORDER BY id", append(args, store.Int(after))...)
}

// RejectPages divides all such rejects into pages, and returns the last id of each. Asked for
// one page after another, a database without fresh statistics would sort all the rest each time.
func (l *Ledger) RejectPages(ctx context.Context, tx store.Tx, f RejectFilter) (ends []int64, err error) {
	where, args := f.where()
	query := store.Select{Parts: store.SplitAtMarks(l.spell.Replace("SELECT id, length(raw) FROM {rejects} WHERE "+where+" ORDER BY id"), len(args)), Args: args}
	var rejects, bytes int64
	err = tx.Select(ctx, query, func(_ []*store.Column, row store.Row) error {
		if len(ends) == 0 || rejects == pageRejects || bytes >= pageBytes {
			ends, rejects, bytes = append(ends, 0), 0, 0
		}
		ends[len(ends)-1], rejects, bytes = row.Int(0), rejects+1, bytes+row.Int(1)
		return nil
	})
	return ends, err
}

// RejectsUpTo returns those of such a page that are still open and come after an id, in order.
func (l *Ledger) RejectsUpTo(ctx context.Context, tx store.Tx, f RejectFilter, after, end int64) ([]Reject, error) {
	where, args := f.where()
	return selectAll[Reject](ctx, l, tx, "{rejects} WHERE "+where+" AND id > ? AND id <= ? ORDER BY id", append(args, store.Int(after), store.Int(end))...)
}

// LoadsOf returns the loads that have such rejects, oldest first.
func (l *Ledger) LoadsOf(ctx context.Context, tx store.Tx, f RejectFilter) ([]Load, error) {
	where, args := f.where()
	return l.loads(ctx, tx, "id IN (SELECT load_id FROM {rejects} WHERE "+where+") ORDER BY id", args...)
}

// Group is the open rejects of one load that have one cause.
type Group struct {
	Load      int64  `json:"load"`
	Target    string `json:"table"`
	Source    string `json:"source"`
	Cause     string `json:"cause"`
	Count     int64  `json:"count"`
	FirstLine int64  `json:"first_line"`
}

// Groups counts open rejects by load and cause, the commonest cause first.
func (l *Ledger) Groups(ctx context.Context, tx store.Tx, f RejectFilter) (groups []Group, err error) {
	where, args := f.where()
	// The inner query reads only an index.
	sql := "SELECT load_id, target_table, source, cause, size, first_line FROM " +
		"(SELECT min(id) AS first_id, count(*) AS size, min(line) AS first_line FROM {rejects} WHERE " + where + " GROUP BY load_id, cause_digest) g " +
		"JOIN {rejects} ON id = first_id"
	if l.dialect.Rehearsing { // MySQL cannot name a temporary table twice
		sql = "SELECT load_id, min(target_table), min(source), min(cause), count(*), min(line) FROM {rejects} WHERE " + where + " GROUP BY load_id, cause_digest"
	}
	answer, err := l.query(ctx, tx, sql+" ORDER BY 1, 5 DESC, 6", args...)
	for _, row := range answer.Rows {
		groups = append(groups, Group{row.Int(0), string(row[1]), string(row[2]), string(row[3]), row.Int(4), row.Int(5)})
	}
	return groups, err
}

func (l *Ledger) close(ctx context.Context, tx store.Tx, resolution, where string, args ...store.Arg) (int64, error) {
	answer, err := l.query(ctx, tx, "UPDATE {rejects} SET closed_at = ?, resolution = ? WHERE closed_at IS NULL AND "+where,
		slices.Concat([]store.Arg{store.Instant(time.Now()), store.Text(resolution)}, args)...)
	return answer.Affected, err
}

// Drop closes rejects without writing them.
func (l *Ledger) Drop(ctx context.Context, tx store.Tx, f RejectFilter) (int64, error) {
	where, args := f.where()
	return l.close(ctx, tx, "dropped", where, args...)
}

// Settle stores what a retry has made of open rejects: a Resolution, or another reason.
func (l *Ledger) Settle(ctx context.Context, tx store.Tx, rejects []Reject) error {
	var open []Reject
	ids := map[string][]int64{}
	for _, reject := range rejects {
		if ids[reject.Resolution] = append(ids[reject.Resolution], reject.ID); reject.Resolution == "" {
			open = append(open, reject)
		}
	}
	for _, resolution := range slices.Sorted(maps.Keys(ids)) {
		var found store.Answer
		var err error
		if resolution == "" {
			found, err = l.query(ctx, tx, "DELETE FROM {rejects} WHERE closed_at IS NULL AND "+idIn(ids[resolution]))
		} else {
			found.Affected, err = l.close(ctx, tx, resolution, idIn(ids[resolution]))
		}
		if err != nil || found.Affected != int64(len(ids[resolution])) {
			return cmp.Or(err, ErrOvertaken)
		}
	}
	return l.AddRejects(ctx, tx, open)
}
