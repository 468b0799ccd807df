package ledger

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Load is a row of rowdock_loads.
type Load struct {
	ID                  int64
	Target, Op, RunKey  string
	Name, Source        string
	Status              Status
	LoadID              int64  // what it stamps on rows, or 0
	Settings, Replay    string // as JSON, for retrying its rejects
	StartedAt, LatestAt time.Time
	Position
	Tally

	// Version goes up with each commit, and Writer says whose that was.
	Version, Writer int64
}

// MaxRunKey is the most bytes of a run key that fit in an index with a table's name and a file's.
const MaxRunKey = 200

// Status is where a load stands.
type Status string

// Only unfinished and finished loads count as history.
const (
	Unfinished Status = "unfinished"
	Finished   Status = "finished"
	Abandoned  Status = "abandoned" // a later load of the same name took its place
	Forgotten  Status = "forgotten"
	// A served load has no end and no counts. It holds the settings by which a source's messages were rejected.
	Served Status = "served"
)

// Position is how far into its input a load is, and what that part held.
type Position struct {
	Records     int64
	Digest      uint64 // of the header and all those records
	First, Last uint64 // digests of the first and the last of them
	OpenLength  int64  // the length of the last, if nothing marked its end
}

// Tally counts what became of a load's records.
type Tally struct {
	Read              int64 `json:"read"`
	Written           int64 `json:"written"`
	Rejected          int64 `json:"rejected"`
	Skipped           int64 `json:"skipped"`
	Inserted, Deleted int64 `json:"-"` // among the written
	Skips             Skips `json:"skipped_by_reason,omitempty"`
}

// Skips counts skipped records by reason.
type Skips map[string]int64

// Clone returns a copy that can be changed.
func (l Load) Clone() Load {
	skips := Skips{}
	maps.Copy(skips, l.Skips)
	l.Skips = skips
	return l
}

func (l *Load) cells() []cell {
	var text value.Type
	skips := cell{"skips", text, func() value.Value {
		encoded, _ := json.Marshal(l.Skips) // a map of numbers always can be
		return value.OfBytes(encoded)
	}, func(v value.Value) { _ = json.Unmarshal(v.Bytes(), &l.Skips) }} // only for show
	return []cell{
		intCell("id", &l.ID), textCell("target_table", shortText, &l.Target), textCell("op", text, &l.Op),
		textCell("run_key", value.Type{Length: MaxRunKey}, &l.RunKey), textCell("name", shortText, &l.Name), textCell("source", text, &l.Source),
		textCell("status", value.Type{Length: 16}, &l.Status), intCell("load_id", &l.LoadID),
		intCell("records_read", &l.Read), intCell("written", &l.Written), intCell("rejected", &l.Rejected),
		intCell("skipped", &l.Skipped), intCell("inserted", &l.Inserted), intCell("deleted", &l.Deleted), skips,
		timeCell("started_at", &l.StartedAt), timeCell("latest_at", &l.LatestAt),
		intCell("position", &l.Records), intCell("digest", &l.Digest), intCell("first_digest", &l.First),
		intCell("last_digest", &l.Last), intCell("open_length", &l.OpenLength),
		intCell("version", &l.Version), intCell("writer", &l.Writer),
		textCell("settings", text, &l.Settings), textCell("replay", text, &l.Replay),
	}
}

func (l *Ledger) loads(ctx context.Context, tx store.Tx, where string, args ...store.Arg) ([]Load, error) {
	return selectAll[Load](ctx, l, tx, "{loads} WHERE "+where, args...)
}

const (
	counts  = "status IN ('" + string(Unfinished) + "', '" + string(Finished) + "')"
	ofFiles = "status NOT IN ('" + string(Forgotten) + "', '" + string(Served) + "')"
)

// HasRows reports whether, for all that loads under the run key know, the table must have rows.
func (l *Ledger) HasRows(ctx context.Context, tx store.Tx, target, runKey string) (bool, error) {
	latest, err := l.loads(ctx, tx, "target_table = ? AND (deleted > 0 OR inserted > 0 AND run_key = ?) AND "+counts+" ORDER BY id DESC LIMIT 1",
		store.Text(target), store.Text(Storable(runKey)))
	return len(latest) > 0 && latest[0].Deleted == 0, err
}

// Filter selects loads or rejects. Its zero parts select all.
type Filter struct {
	Target string
	Load   int64
}

func (f Filter) where(loadColumn string) (where string, args []store.Arg) {
	where = "1 = 1"
	if f.Target != "" {
		where, args = where+" AND target_table = ?", append(args, store.Text(f.Target))
	}
	if f.Load != 0 {
		where, args = where+" AND "+loadColumn+" = ?", append(args, store.Int(f.Load))
	}
	return where, args
}

// Loads returns the newest loads of files that are not forgotten, newest first.
func (l *Ledger) Loads(ctx context.Context, tx store.Tx, f Filter, limit int64) ([]Load, error) {
	where, args := f.where("id")
	return l.loads(ctx, tx, where+" AND "+ofFiles+" ORDER BY id DESC LIMIT ?", append(args, store.Int(limit))...)
}

// Served returns the id of the served load that is like this one, or 0.
func (l *Ledger) Served(ctx context.Context, tx store.Tx, like Load) (int64, error) {
	return l.number(ctx, tx, "SELECT min(id) FROM {loads} WHERE target_table = ? AND first_digest = ? AND status = ?",
		store.Text(like.Target), store.Int(int64(like.servedDigest())), store.Text(string(Served)))
}

func (l *Load) servedDigest() uint64 {
	return xxh3.HashString(strings.Join([]string{l.Source, l.Name, l.Settings, l.Replay}, "\x00"))
}

// Serve is Served, and registers the load if it is the first.
func (l *Ledger) Serve(ctx context.Context, tx store.Tx, like Load) (id int64, err error) {
	if id, err = l.Served(ctx, tx, like); id != 0 || err != nil {
		return id, err
	}
	like.Status, like.StartedAt, like.LatestAt, like.First = Served, time.Now(), time.Now(), like.servedDigest()
	if err := l.insert(ctx, tx, "{loads}", like.cells()[1:]); err != nil {
		return 0, err
	}
	return l.Served(ctx, tx, like)
}

// Register stores a new load and gives it its id. The caller holds the target's lock.
func (l *Ledger) Register(ctx context.Context, tx store.Tx, load *Load) error {
	if err := l.insert(ctx, tx, "{loads}", load.cells()[1:]); err != nil {
		return err
	}
	ids, err := l.newest(ctx, tx, load.Target, 1)
	if err == nil {
		load.ID = ids[0]
	}
	return err
}

// newest returns the ids of the n loads that have just been registered, in order.
func (l *Ledger) newest(ctx context.Context, tx store.Tx, target string, n int) (ids []int64, err error) {
	answer, err := l.query(ctx, tx, "SELECT id FROM {loads} WHERE target_table = ? AND "+ofFiles+" ORDER BY id DESC LIMIT "+strconv.Itoa(n), store.Text(target))
	if len(answer.Rows) < n {
		return nil, missing(loadsTable, err)
	}
	for _, row := range slices.Backward(answer.Rows) {
		ids = append(ids, row.Int(0))
	}
	return ids, err
}

// Discard removes a load that has written nothing, with its rejects, unless it has moved on.
func (l *Ledger) Discard(ctx context.Context, tx store.Tx, load Load) error {
	answer, err := l.query(ctx, tx, "DELETE FROM {loads} WHERE id = ? AND version = ?", store.Int(load.ID), store.Int(load.Version))
	if err != nil || answer.Affected == 0 {
		return err
	}
	return l.exec(ctx, tx, "DELETE FROM {rejects} WHERE load_id = ?", store.Int(load.ID))
}

// Abandon gives up an unfinished load. Its rejects stay open.
func (l *Ledger) Abandon(ctx context.Context, tx store.Tx, load Load) error {
	return l.exec(ctx, tx, "UPDATE {loads} SET status = ?, version = version + 1, writer = 0 WHERE id = ?", store.Text(string(Abandoned)), store.Int(load.ID))
}

// Forget makes the table's loads, except one, count no more, and closes their
// rejects, which loading again would make anew.
func (l *Ledger) Forget(ctx context.Context, tx store.Tx, target string, except int64) (loads, rejects int64, err error) {
	where := " WHERE target_table = ? AND id <> ? AND status IN (?, ?, ?)"
	args := []store.Arg{store.Text(target), store.Int(except), store.Text(string(Unfinished)), store.Text(string(Finished)), store.Text(string(Abandoned))}
	// From this on, none of them can add a reject.
	changed, err := l.query(ctx, tx, "UPDATE {loads} SET version = version + 1, writer = 0"+where, args...)
	if err != nil || changed.Affected == 0 {
		return 0, 0, err
	}
	// In an UPDATE, MariaDB would try this subquery on every reject.
	open, err := l.query(ctx, tx, "SELECT DISTINCT load_id FROM {rejects} WHERE closed_at IS NULL AND load_id IN (SELECT id FROM {loads}"+where+")", args...)
	for _, row := range open.Rows {
		closed, err := l.close(ctx, tx, "forgotten", "load_id = ?", store.Int(row.Int(0)))
		if rejects += closed; err != nil {
			return 0, 0, err
		}
	}
	if err == nil {
		err = l.exec(ctx, tx, "UPDATE {loads} SET status = '"+string(Forgotten)+"'"+where, args...)
	}
	return changed.Affected, rejects, err
}

// Prune removes the loads that ended before a time and have no open reject, with their closed ones.
func (l *Ledger) Prune(ctx context.Context, tx store.Tx, f Filter, before time.Time) (int64, error) {
	where, args := f.where("id")
	answer, err := l.query(ctx, tx, "DELETE FROM {loads} WHERE "+where+" AND status NOT IN (?, ?) AND latest_at < ? "+
		"AND id NOT IN (SELECT load_id FROM {rejects} WHERE closed_at IS NULL)", append(args, store.Text(string(Unfinished)), store.Text(string(Served)), store.Instant(before))...)
	if err != nil {
		return 0, err
	}
	where, args = f.where("load_id")
	return answer.Affected, l.exec(ctx, tx, "DELETE FROM {rejects} WHERE closed_at IS NOT NULL AND (load_id NOT IN (SELECT id FROM {loads}) OR "+
		where+" AND closed_at < ? AND load_id IN (SELECT id FROM {loads} WHERE status = ?))", append(args, store.Instant(before), store.Text(string(Served)))...)
}
