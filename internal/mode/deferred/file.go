package deferred

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"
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
