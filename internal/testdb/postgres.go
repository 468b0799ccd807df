package testdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

var postgres = store{env: "ROWDOCK_TEST_POSTGRES", create: createPostgres, text: postgresText, role: postgresRole, dropSchema: "DROP SCHEMA IF EXISTS %s CASCADE"}

// createPostgres makes a schema, which the URL carries as search_path.
func createPostgres(server string) (*Database, error) {
	u, err := url.Parse(server)
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper would repeat the password
	}
	schema := freshName()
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
	return &Database{URL: u.String(), SQL: db, Schema: schema, drop: func() error { return dropSchema(db, schema) }}, nil
}

// The role has a search_path of its own, since a pooler refuses one in the URL.
func postgresRole(d *Database, name string) roleSQL {
	return roleSQL{
		create: fmt.Sprintf(`CREATE ROLE %[1]s LOGIN PASSWORD '%[1]s-word'; ALTER ROLE %[1]s SET search_path = %[2]s;
		GRANT USAGE ON SCHEMA %[2]s TO %[1]s; GRANT %[3]s ON ALL TABLES IN SCHEMA %[2]s TO %[1]s;
		ALTER DEFAULT PRIVILEGES IN SCHEMA %[2]s GRANT %[3]s ON TABLES TO %[1]s`, name, d.Schema, rowRights),
		disown: fmt.Sprintf("DROP OWNED BY %[1]s; GRANT USAGE ON SCHEMA %[2]s TO %[1]s", name, d.Schema),
		drop:   fmt.Sprintf("DROP OWNED BY %[1]s CASCADE; DROP ROLE %[1]s", name),
	}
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
