package testdb

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

var sqlite = store{create: createSQLite, text: sqliteText}

func createSQLite(string) (*Database, error) {
	dir, err := os.MkdirTemp("", "rowdock-sqlite-")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "test.db")
	db, err := driver.Open("file:" + path + "?_pragma=foreign_keys(1)&_pragma=synchronous(off)")
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	// An idle connection would keep the loader from changing the journal mode.
	db.SetMaxIdleConns(0)
	drop := func() error { return errors.Join(db.Close(), os.RemoveAll(dir)) }
	return &Database{URL: "sqlite:" + path, SQL: db, drop: drop}, nil
}

func sqliteText(driverConn any, query string) ([][]string, error) {
	stmt, _, err := driverConn.(driver.Conn).Raw().Prepare(query)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for stmt.Step() {
		row := make([]string, stmt.ColumnCount())
		for i := range row {
			row[i] = null
			if stmt.ColumnType(i) != sqlite3.NULL {
				row[i] = stmt.ColumnText(i)
			}
		}
		rows = append(rows, row)
	}
	return rows, errors.Join(stmt.Err(), stmt.Close())
}
