package testdb_test

import (
	"reflect"
	"testing"

	"github.com/rowdock/rowdock/internal/testdb"
)

func TestRowsShowWhatIsStored(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec("CREATE TABLE t (n integer, day date, note text); INSERT INTO t VALUES (1, '2025-01-31', '')")
		db.Exec("INSERT INTO t VALUES ($1, $2, $3)", 2, nil, "two")
		want := [][]string{{"1", "2025-01-31", ""}, {"2", "NULL", "two"}}
		if got := db.Rows("SELECT * FROM t ORDER BY n"); !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestDatabasesArePrivate(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db *testdb.DB) {
		db.Exec("CREATE TABLE t (n integer)")
		if _, err := testdb.New(t, db.Kind).Query("SELECT * FROM t"); err == nil {
			t.Error("a second database sees the first one's table")
		}
	})
}
