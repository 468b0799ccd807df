package sqlite

import (
	"reflect"

	"github.com/ncruces/go-sqlite3"
)

// shelf is memory inside SQLite from which texts are bound without being
// copied again. The library would allocate and free each one there, which takes
// as long as the insert itself, and offers SQLITE_STATIC only to extensions.
type shelf struct {
	api   *sqlite3.ExtEnv
	start int32
}

// shelfSize holds the texts of most statements. Others are bound in the usual way.
const shelfSize = 64 << 10

// newShelf loads the shelf as an extension, whose memory lasts as long as the connection.
func newShelf(db *sqlite3.Conn) (*shelf, error) {
	s := &shelf{}
	return s, sqlite3.ExtensionInit(db, func(api *sqlite3.ExtEnv) *shelf { //nolint:staticcheck // its successor needs Go 1.27
		s.api, s.start = api, *api.X__memory_base()
		return s
	}, func() (size, alignment, _, _ int64) { return shelfSize, 8, 0, 0 })
}

// Xsqlite3_extension_init has nothing to register.
func (*shelf) Xsqlite3_extension_init(_, _, _ int32) int32 { return 0 } //nolint:revive // the library's name

// handleField is private to the library. Were it gone, no statement with an argument would run.
var handleField, _ = reflect.TypeFor[sqlite3.Stmt]().FieldByName("handle")

// loan is the shelf in the service of one statement, until the next is bound.
type loan struct {
	*shelf
	statement int32
	used      int
}

func (s *shelf) lend(stmt *sqlite3.Stmt) loan {
	handle := reflect.ValueOf(stmt).Elem().FieldByIndex(handleField.Index).Uint()
	return loan{shelf: s, statement: int32(handle)}
}

// bindText reports whether it could.
func (l *loan) bindText(param int, text []byte) bool {
	const static = 0
	if len(text) > shelfSize-l.used {
		return false
	}
	at := l.start + int32(l.used)
	l.used += copy(l.api.Buf[at:], text) // Buf may move when the memory grows
	return l.api.Xsqlite3_bind_text(l.statement, int32(param), at, int32(len(text)), static) == 0
}
