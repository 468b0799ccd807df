package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"strconv"
	"time"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// ID stands for a message's identifier within its source, whatever its length.
type ID [16]byte

// NewID makes the ID of an identifier. The hash is one that no sender can make collide with another's.
func NewID(source, identifier string) ID {
	var buffer [128]byte
	sum := sha256.Sum256(append(append(append(buffer[:0], source...), 0), identifier...))
	return ID(sum[:])
}

// Seen is a row of rowdock_seen: a message that has taken effect.
type Seen struct {
	ID          ID
	Fingerprint int64  // of its content, or 0
	Answer      []byte // what its sender was told
}

func seenDefinition(schema string) *store.Table {
	id := &store.Column{Name: "id", Type: value.Type{Kind: value.UUID}, NotNull: true}
	return &store.Table{
		Name:    store.Name{Schema: schema, Table: seenTable},
		Columns: []*store.Column{id, {Name: "fingerprint", Type: integer}, {Name: "answer"}, {Name: "expires_at", Type: instant}},
		Keys:    []*store.Key{{Columns: []*store.Column{id}, Primary: true}},
	}
}

// described returns rowdock_seen as the store knows it, which its set-based statements need.
func (l *Ledger) described(ctx context.Context, tx store.Tx) (*store.Table, error) {
	if table := l.seen.Load(); table != nil {
		return table, nil
	}
	table, err := tx.Describe(ctx, l.name(seenTable))
	if table == nil {
		return nil, missing(seenTable, err)
	}
	table.Version, table.Columns[0].Type = "", value.Type{Kind: value.UUID} // only a new format changes it
	l.seen.Store(table)
	return table, nil
}

// FindSeen returns those of the ids that have been seen.
func (l *Ledger) FindSeen(ctx context.Context, tx store.Tx, ids []ID) (map[ID]Seen, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	table, err := l.described(ctx, tx)
	if err != nil {
		return nil, err
	}
	rows := &store.Rows{Columns: table.Columns[:1], Values: make([]value.Value, len(ids))}
	for i := range ids {
		rows.Values[i] = value.OfBytes(ids[i][:])
	}
	result, err := tx.Run(ctx, &store.Statement{Verb: store.Find, Table: table, Rows: rows, Pick: all(rows), Key: []int{0}, Returning: table.Columns[1:3]})
	found := make(map[ID]Seen, len(result.Hits))
	for _, hit := range result.Hits {
		found[ids[hit.Row]] = Seen{ids[hit.Row], hit.Values.Int(0), hit.Values[1]}
	}
	return found, err
}

// ErrSeen is the refusal of an id that is stored already. Another try will find it.
var ErrSeen error = store.Transient{Err: errors.New("another process has just taken a message with the same id")}

// AddSeen stores ids until a time, or fails with ErrSeen.
func (l *Ledger) AddSeen(ctx context.Context, tx store.Tx, seen []Seen, until time.Time) error {
	if len(seen) == 0 {
		return nil
	}
	table := seenDefinition(l.schema)
	rows := &store.Rows{Columns: table.Columns, Values: make([]value.Value, 0, len(seen)*len(table.Columns))}
	for i, s := range seen {
		rows.Values = append(rows.Values, value.OfBytes(seen[i].ID[:]), value.OfInt(s.Fingerprint), value.OfBytes(s.Answer), value.OfTime(until))
	}
	err := insertAll(ctx, tx, table, rows)
	if _, refused := errors.AsType[*store.Refusal](err); refused {
		return ErrSeen
	}
	return err
}

// ExpireSeen removes some of the ids that need not be kept, and reports whether there may be more.
func (l *Ledger) ExpireSeen(ctx context.Context, tx store.Tx, now time.Time) (more bool, err error) {
	return l.expire(ctx, tx, "{seen}", now)
}

// expire keeps its transaction short by removing only the oldest rows.
func (l *Ledger) expire(ctx context.Context, tx store.Tx, table string, now time.Time) (more bool, err error) {
	const most = 20_000
	answer, err := l.query(ctx, tx, "SELECT expires_at FROM "+table+" WHERE expires_at <= ? ORDER BY expires_at LIMIT 1 OFFSET "+strconv.Itoa(most), store.Instant(now))
	if err != nil {
		return false, err
	}
	until := store.Instant(now)
	if more = len(answer.Rows) > 0; more {
		until.Value, _ = value.NewParser(instant, value.Reading{}).Parse(&value.Scratch{}, answer.Rows[0][0], value.String)
	}
	return more, l.exec(ctx, tx, "DELETE FROM "+table+" WHERE expires_at <= ?", until)
}
