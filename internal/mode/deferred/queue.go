// Package deferred keeps the documents of closed sources in a SQLite file, until they can be written.
package deferred

import (
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/group"
	"github.com/rowdock/rowdock/internal/message"
)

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

// transact runs do in a transaction that may write.
func (q *Queue) transact(do func() error) error { return q.within("BEGIN IMMEDIATE", do) }

// within runs do in a transaction, and notes the totals that it leaves.
func (q *Queue) within(begin string, do func() error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.each(begin, nil, nil); err != nil {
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
func (q *Queue) Refresh() error { return q.within("BEGIN", func() error { return nil }) }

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
