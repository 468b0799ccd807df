// Package deferred keeps the documents of closed sources in a SQLite file, until they can be written.
package deferred

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/group"
	"github.com/rowdock/rowdock/internal/message"
)

// formatVersion changes, with a migration, whenever the tables do.
const formatVersion = 1

// Numbers are never used twice, not even by a copy of the file that is restored: each is at least the time.
const definition = `
CREATE TABLE queue (identity TEXT NOT NULL, last_number INTEGER NOT NULL);
CREATE TABLE documents (
  number INTEGER PRIMARY KEY, source TEXT NOT NULL, type TEXT NOT NULL,
  id TEXT, fingerprint INTEGER NOT NULL, content TEXT NOT NULL, body BLOB NOT NULL);
CREATE INDEX documents_order ON documents (source, number);
CREATE UNIQUE INDEX documents_id ON documents (source, id) WHERE id IS NOT NULL;
CREATE TABLE totals (source TEXT PRIMARY KEY, documents INTEGER NOT NULL, bytes INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER added AFTER INSERT ON documents BEGIN
  INSERT INTO totals VALUES (new.source, 1, octet_length(new.body) + octet_length(new.content))
  ON CONFLICT DO UPDATE SET documents = documents + 1, bytes = bytes + excluded.bytes;
END;
CREATE TRIGGER removed AFTER DELETE ON documents BEGIN
  UPDATE totals SET documents = documents - 1, bytes = bytes - octet_length(old.body) - octet_length(old.content) WHERE source = old.source;
END;`

const settings = `PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16000000`

// Queue is the file. Other processes may have it open too.
type Queue struct {
	// Identity tells this queue's numbers from another's.
	Identity string

	mu         sync.Mutex
	db         *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	written    map[string]int64 // by source: the last entry that is written and could not be removed
	adding     group.Queue[*addition]

	totalsMu sync.Mutex
	totals   map[string]Total // replaced, never changed
}

// Entry is one deferred message.
type Entry struct {
	Number       int64
	Source, Type string
	message.Content
}

// Total is what a source has in the queue.
type Total struct{ Documents, Bytes int64 }

// Open opens a queue, or makes one.
func Open(path string) (*Queue, error) {
	const maxMemory = 2 << 30 // only reserved; it leaves room for the largest body
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	q := &Queue{db: db, statements: map[string]*sqlite3.Stmt{}, written: map[string]int64{}}
	q.adding.Commit = q.commit
	if err = errors.Join(db.BusyTimeout(5*time.Second), db.Exec(settings)); err == nil {
		err = q.transact(q.define)
	}
	if err != nil {
		q.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return q, nil
}

func (q *Queue) define() error {
	var version int
	err := q.each("PRAGMA user_version", nil, func(row *sqlite3.Stmt) bool { version = row.ColumnInt(0); return false })
	if version > formatVersion {
		return fmt.Errorf("it has format %d, and this Rowdock knows only up to %d; upgrade Rowdock", version, formatVersion)
	} else if version == 0 && err == nil {
		err = q.db.Exec(fmt.Sprintf("%s INSERT INTO queue VALUES ('%s', 0); PRAGMA user_version = %d", definition, rand.Text(), formatVersion))
	}
	if err != nil {
		return err
	}
	return q.each("SELECT identity FROM queue", nil, func(row *sqlite3.Stmt) bool { q.Identity = row.ColumnText(0); return false })
}

// Close closes the file.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, stmt := range q.statements {
		_ = stmt.Close() // repeats an error that has been reported
	}
	_ = q.db.Close() // all is committed
}

type bind func(*sqlite3.Stmt) error

// each runs a statement, and visits its rows until told to stop.
func (q *Queue) each(sql string, bind bind, visit func(*sqlite3.Stmt) bool) (err error) {
	stmt := q.statements[sql]
	if stmt == nil {
		if stmt, _, err = q.db.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT); err != nil {
			return err
		}
		q.statements[sql] = stmt
	}
	if bind != nil {
		err = bind(stmt)
	}
	for err == nil && stmt.Step() && visit(stmt) {
	}
	return errors.Join(err, stmt.Reset(), stmt.ClearBindings())
}

// transact runs do in a transaction, and notes the totals that it leaves.
func (q *Queue) transact(do func() error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.each("BEGIN IMMEDIATE", nil, nil); err != nil {
		return err
	}
	totals, err := map[string]Total{}, do()
	if err == nil {
		err = q.each("SELECT source, documents, bytes FROM totals WHERE documents > 0", nil, func(row *sqlite3.Stmt) bool {
			totals[row.ColumnText(0)] = Total{row.ColumnInt64(1), row.ColumnInt64(2)}
			return true
		})
	}
	for source, number := range q.written {
		err = errors.Join(err, q.each("SELECT count(*) FROM documents WHERE source = ? AND number > ?", above(source, number), func(row *sqlite3.Stmt) bool {
			if totals[source] = (Total{row.ColumnInt64(0), totals[source].Bytes}); row.ColumnInt64(0) == 0 {
				delete(totals, source)
			}
			return false
		}))
	}
	if err == nil {
		err = q.each("COMMIT", nil, nil)
	}
	if err != nil {
		_ = q.each("ROLLBACK", nil, nil) // unless SQLite has done so
		return err
	}
	q.totalsMu.Lock()
	defer q.totalsMu.Unlock()
	q.totals = totals
	return nil
}

// Totals returns the sources that have something in the queue, as of this process's last change.
func (q *Queue) Totals() map[string]Total {
	q.totalsMu.Lock()
	defer q.totalsMu.Unlock()
	return q.totals
}

// Refresh makes Totals show what other processes have removed.
func (q *Queue) Refresh() error { return q.transact(func() error { return nil }) }

// After returns a source's next entries above a number: a few megabytes of them, without parting any that are bound.
func (q *Queue) After(source string, number int64) (entries []Entry, err error) {
	const pageBytes, pageEntries = 2 << 20, 10_000
	q.mu.Lock()
	defer q.mu.Unlock()
	var size int
	var bad error
	err = q.each("SELECT number, type, content, body FROM documents WHERE source = ? AND number > ? ORDER BY number", above(source, number), func(row *sqlite3.Stmt) bool {
		e := Entry{Number: row.ColumnInt64(0), Source: source, Type: row.ColumnText(1)}
		if bad = json.Unmarshal(row.ColumnRawText(2), &e.Content); bad != nil || !e.Bound && (size >= pageBytes || len(entries) >= pageEntries) {
			return false
		}
		e.Body = row.ColumnBlob(3, nil)
		entries, size = append(entries, e), size+len(e.Body)
		return true
	})
	return entries, errors.Join(err, bad)
}

func above(source string, number int64) bind {
	return func(s *sqlite3.Stmt) error { return errors.Join(s.BindText(1, source), s.BindInt64(2, number)) }
}

// Written takes out a source's entries up to a number. Even that needs room on
// the disk, and without it they only stop counting, so that the source can go on.
func (q *Queue) Written(source string, number int64) error {
	_, err := q.Remove(source, 0, number)
	q.mu.Lock()
	if delete(q.written, source); err != nil {
		q.written[source] = number
	}
	q.mu.Unlock()
	if err != nil {
		return q.Refresh()
	}
	return nil
}

// Remove takes out a source's entries with numbers in [from, to], and returns how many there were.
func (q *Queue) Remove(source string, from, to int64) (n int64, err error) {
	err = q.transact(func() error {
		err := q.each("DELETE FROM documents WHERE source = ? AND number BETWEEN ? AND ?", func(s *sqlite3.Stmt) error {
			return errors.Join(s.BindText(1, source), s.BindInt64(2, from), s.BindInt64(3, to))
		}, nil)
		n = q.db.Changes()
		return err
	})
	return n, err
}

// Before returns a time at which nothing that is in the queue had arrived.
func (q *Queue) Before() (time.Time, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	before := time.Now()
	var oldest message.Content
	err := q.each("SELECT content FROM documents ORDER BY number LIMIT 1", nil, func(row *sqlite3.Stmt) bool {
		if json.Unmarshal(row.ColumnRawText(0), &oldest) == nil {
			before = oldest.ReceivedAt
		}
		return false
	})
	return before, err
}
