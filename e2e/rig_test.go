package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
)

// Short names for what every test uses.
const patience = testbed.Patience

var must, await = testbed.Must, testbed.Await

// A rig is a private database and a private directory to run rowdock in.
type rig struct {
	t       testdb.T
	db      *testdb.DB
	dialect dialect
	dir     string
	program string
	token   string // $ROWDOCK_TOKEN
	url     string // rowdock's $ROWDOCK_DB

	administrator bool // whatever access says
}

func newRig(t testdb.T, kind string) *rig {
	t.Helper()
	return rigOn(t, testdb.New(t, kind))
}

func rigOn(t testdb.T, db *testdb.DB) *rig {
	t.Helper()
	dir, err := os.MkdirTemp("", "rowdock-rig-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return &rig{t: t, db: db, dialect: dialects[db.Kind], dir: dir, program: rowdock, token: adminToken, url: db.URL}
}

// eachKind runs f as a subtest for every store, in parallel with other tests.
func eachKind(t *testing.T, f func(t *testing.T, kind string)) {
	t.Parallel()
	for _, kind := range testdb.Kinds() {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			testdb.Require(t, kind)
			f(t, kind)
		})
	}
}

func eachStore(t *testing.T, f func(t *testing.T, r *rig)) {
	eachKind(t, func(t *testing.T, kind string) { f(t, newRig(t, kind)) })
}

func (r *rig) write(name, content string) {
	r.t.Helper()
	path := filepath.Join(r.dir, name)
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(r.t, os.WriteFile(path, []byte(content), 0o600))
}

// exec runs SQL, in which the dialect's {names} stand for types.
func (r *rig) exec(sql string) {
	r.t.Helper()
	r.db.Exec(r.dialect.types.Replace(sql))
}

// rows returns a query's rows, each with "|" between its values.
func (r *rig) rows(query string) (rows []string) {
	r.t.Helper()
	for _, row := range r.db.Rows(query) {
		rows = append(rows, strings.Join(row, "|"))
	}
	return rows
}

func (r *rig) wantRows(query string, want ...string) {
	r.t.Helper()
	must(r.t, differ(query, r.rows(query), want))
}

// awaitRows waits until a load under way has committed something to the table t.
func (r *rig) awaitRows() {
	r.t.Helper()
	await(r.t, "the first commit", func() bool { return len(r.rows("SELECT 1 FROM t LIMIT 1")) > 0 })
}

func (r *rig) hasTable(name string) bool {
	r.t.Helper()
	return slices.Contains(r.rows(r.dialect.tables), name)
}

func (r *rig) wantColumns(table string, want ...string) {
	r.t.Helper()
	r.wantRows(fmt.Sprintf(r.dialect.columns, table), want...)
}

// A reject is an open row of rowdock_rejects.
type reject struct {
	line int
	raw  string // without its line ending
}

func (r *rig) rejects() (all []reject) {
	r.t.Helper()
	if !r.hasTable("rowdock_rejects") {
		return nil
	}
	rows, err := r.db.SQL.Query("SELECT line, raw FROM rowdock_rejects WHERE closed_at IS NULL ORDER BY line")
	must(r.t, err)
	defer rows.Close()
	for rows.Next() {
		var one reject
		must(r.t, rows.Scan(&one.line, &one.raw))
		one.raw = strings.TrimRight(one.raw, "\r\n")
		all = append(all, one)
	}
	must(r.t, rows.Err())
	return all
}

// wantRejects checks the lines on which the open rejects start.
func (r *rig) wantRejects(want ...int) {
	r.t.Helper()
	var lines []int
	for _, one := range r.rejects() {
		lines = append(lines, one.line)
	}
	must(r.t, differ("rejected lines", lines, want))
}

// differ describes where two lists part, if they do.
func differ[E comparable](what string, got, want []E) error {
	if slices.Equal(got, want) {
		return nil
	}
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	next := func(list []E) string { return fmt.Sprintf("%.200s", fmt.Sprintf("%#v", list[i:min(i+5, len(list))])) }
	return fmt.Errorf("%s: got %d, want %d; from number %d on:\n got %s\nwant %s", what, len(got), len(want), i+1, next(got), next(want))
}

// numbered returns a line for each number from first to last, which stands for every # in the pattern.
func numbered(first, last int, pattern string) string {
	var b strings.Builder
	for n := first; n <= last; n++ {
		b.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(n)) + "\n")
	}
	return b.String()
}
