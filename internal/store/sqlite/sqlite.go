// Package sqlite writes to a SQLite file, in this process and without cgo.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Store is a SQLite file.
type Store struct {
	path   string
	create bool
}

// Open reads sqlite:PATH. Unless create is set, a missing file reads as an
// empty database and stays missing.
func Open(url string, create bool) (*Store, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(url, "sqlite:"), "//")
	if path == "" {
		return nil, errors.New("sqlite: needs a path after it, as in sqlite:data.db")
	}
	return &Store{path, create}, nil
}

func (s *Store) String() string { return "sqlite:" + s.path }

// settings leave the journal mode as the file's owner chose it, and make a commit survive a power cut in every mode.
const settings = `PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA cache_size = -32768`

// tempStore says where the pages go by which a savepoint is undone. In memory they have no
// bound, and SQLite walks through all of them after each statement, so that is the last resort.
var tempStore = sync.OnceValue(func() string {
	probe, err := os.CreateTemp(os.Getenv("SQLITE_TMPDIR"), "rowdock-")
	if err != nil || errors.Join(probe.Close(), os.Remove(probe.Name())) != nil {
		return "; PRAGMA temp_store = MEMORY"
	}
	return "; PRAGMA temp_store = FILE"
})

// maxMemory is only reserved; it leaves room for the largest record.
const maxMemory = 2 << 30

// Connect opens the file.
func (s *Store) Connect(ctx context.Context) (store.Conn, error) {
	path := s.path
	if _, err := os.Stat(path); !s.create && errors.Is(err, fs.ErrNotExist) {
		path = ":memory:"
	} else if strings.HasPrefix(path, "file:") { // a path, not a URI
		path = "./" + path
	}
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, maxMemory), path)
	if err != nil {
		return nil, fmt.Errorf("%w; check that the file's folder exists and can be written", err)
	}
	shelf, err := newShelf(db)
	c := &conn{db: db, statements: map[string]*sqlite3.Stmt{}, shelf: shelf}
	err = errors.Join(err, db.BusyTimeout(5*time.Second), db.CreateFunction(addFunction, 4, sqlite3.DETERMINISTIC, add), db.Exec(settings+tempStore()))
	if err != nil {
		defer c.Close()
		return nil, c.classify(err, nil)
	}
	return c, nil
}

// Dialect describes SQLite.
func (*Store) Dialect() store.Dialect { return dialect }

var dialect = store.Dialect{
	Quote:      store.QuoteStandard,
	TypeName:   typeName,
	SerialKey:  "INTEGER PRIMARY KEY AUTOINCREMENT",
	ListTables: `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`,
	Writers:    1,
	BatchBytes: 5 << 20,
	Embedded:   true,
}

var typeNames = map[value.Kind]string{
	value.Bool: "BOOLEAN", value.Int: "INTEGER", value.Float: "REAL", value.Bytes: "BLOB", value.Date: "DATE",
	value.Time: "TIME", value.Timestamp: "TIMESTAMP", value.Instant: "TIMESTAMPTZ",
	value.JSON: "JSON TEXT", // plain JSON would turn 1.10 into 1.1
}

func typeName(t value.Type) string {
	if name, ok := typeNames[t.Kind]; ok {
		return name
	}
	if t.Kind == value.Decimal && t.ViaFloat {
		return "REAL"
	}
	return "TEXT"
}
