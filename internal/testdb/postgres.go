package testdb

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// Postgres returns a fresh schema on the server that $ROWDOCK_TEST_POSTGRES names.
// Its URL carries the schema as search_path.
func Postgres(t T) *DB {
	t.Helper()
	return New(t, "postgres")
}

var postgres = store{env: "ROWDOCK_TEST_POSTGRES", create: createPostgres, text: postgresText}

func createPostgres(server string) (*Database, error) {
	u, err := url.Parse(server)
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper would repeat the password
	}
	schema := "test_" + strings.ToLower(rand.Text()[:12])
	params := u.Query()
	params.Set("search_path", schema)
	u.RawQuery = params.Encode()

	config, err := pgx.ParseConfig(u.String())
	if err != nil {
		return nil, err
	}
	// Results must read the same on every server.
	config.RuntimeParams["timezone"] = "UTC"
	config.RuntimeParams["datestyle"] = "ISO"
	// Tests alter tables, which would spoil cached statements.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec

	db := stdlib.OpenDB(*config)
	if _, err := db.Exec("CREATE SCHEMA " + schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Database{URL: u.String(), SQL: db, drop: func() error { return dropSchema(db, schema) }}, nil
}

func dropSchema(db *sql.DB, schema string) error {
	_, err := db.Exec("DROP SCHEMA " + schema + " CASCADE")
	return errors.Join(err, db.Close())
}

func postgresText(driverConn any, query string) ([][]string, error) {
	conn := driverConn.(*stdlib.Conn).Conn().PgConn()
	result := conn.ExecParams(context.Background(), query, nil, nil, nil, nil).Read()
	var rows [][]string
	for _, values := range result.Rows {
		row := make([]string, len(values))
		for i, v := range values {
			row[i] = string(v)
			if v == nil {
				row[i] = null
			}
		}
		rows = append(rows, row)
	}
	return rows, result.Err
}
