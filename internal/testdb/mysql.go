package testdb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	client "github.com/go-sql-driver/mysql"
)

var mysql = store{
	env: "ROWDOCK_TEST_MYSQL", create: createMySQL, text: mysqlText, spell: spellMySQL,
	role: mysqlRole, dropSchema: "DROP DATABASE IF EXISTS %s",
}

func createMySQL(server string) (*Database, error) {
	u, err := url.Parse(server)
	if err != nil {
		return nil, errors.Unwrap(err) // the wrapper would repeat the password
	}
	config := client.NewConfig()
	config.Addr, config.User = u.Host, u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.MultiStatements, config.InterpolateParams, config.ClientFoundRows = true, true, true
	// Tests write standard SQL, and results must read the same on every server.
	config.Params = map[string]string{
		"sql_mode": "'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT,STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE'", "time_zone": "'+00:00'",
	}
	admin, err := sql.Open("mysql", config.FormatDSN())
	if err != nil {
		return nil, err
	}
	config.DBName = freshName()
	// Text compares as in the other stores, unless a test says otherwise.
	_, err = admin.Exec("CREATE DATABASE " + config.DBName + " COLLATE /*M! utf8mb4_nopad_bin */ /*!80017 utf8mb4_0900_bin */")
	if err = errors.Join(err, admin.Close()); err != nil {
		return nil, err
	}
	db, err := sql.Open("mysql", config.FormatDSN())
	u.Path = "/" + config.DBName
	return &Database{URL: u.String(), SQL: db, Schema: config.DBName, drop: func() error {
		_, err := db.Exec("DROP DATABASE " + config.DBName)
		return errors.Join(err, db.Close())
	}}, err
}

func mysqlRole(d *Database, name string) roleSQL {
	return roleSQL{
		create: fmt.Sprintf("CREATE USER %[1]s IDENTIFIED BY '%[1]s-word'; GRANT %[3]s ON %[2]s.* TO %[1]s", name, d.Schema, rowRights),
		disown: fmt.Sprintf("REVOKE %s ON %s.* FROM %s", rowRights, d.Schema, name),
		drop:   "DROP USER " + name,
	}
}

// mysqlSpellings are applied in turn. Types in capitals are left as they are.
var mysqlSpellings = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\$\d+`), "?"},
	{regexp.MustCompile(` DEFERRABLE INITIALLY DEFERRED| DEFAULT NULL`), ""},
	{regexp.MustCompile(` text( UNIQUE| PRIMARY| DEFAULT| NOT NULL)`), " varchar(255)$1"},
	{regexp.MustCompile(` text\b`), " longtext"},
	{regexp.MustCompile(` AS (integer|bigint)\)`), " AS signed)"},
	{regexp.MustCompile(` timestamp\b`), " datetime"},
	{regexp.MustCompile(`REFERENCES (\w+)(,|\)| ON| *$)`), "REFERENCES $1 (id)$2"},
	{regexp.MustCompile(`(\w) (CONSTRAINT \w+ CHECK)`), "$1, $2"},
	// MySQL 8 ignores REFERENCES in a column's definition.
	{regexp.MustCompile(`(\w+)( (?:bigint|integer)[^,(]*) REFERENCES`), "$1$2, FOREIGN KEY ($1) REFERENCES"},
	{regexp.MustCompile(`(TABLE|FROM|JOIN|INTO|REFERENCES) lines\b`), `$1 "lines"`},
}

func spellMySQL(sql string) string {
	for _, s := range mysqlSpellings {
		sql = s.pattern.ReplaceAllString(sql, s.with)
	}
	return sql
}

func mysqlText(driverConn any, query string) (all [][]string, err error) {
	rows, err := driverConn.(driver.QueryerContext).QueryContext(context.Background(), query, nil)
	if err != nil {
		return nil, err
	}
	values := make([]driver.Value, len(rows.Columns()))
	for err = rows.Next(values); err == nil; err = rows.Next(values) {
		row := make([]string, len(values))
		for i, v := range values {
			switch v := v.(type) {
			case nil:
				row[i] = null
			case []byte:
				row[i] = string(v)
				// The widest decimal stands in for one without a scale, and so is shown without padding.
				if _, scale, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i); scale == 30 {
					row[i] = strings.TrimSuffix(strings.TrimRight(row[i], "0"), ".")
				}
			default:
				row[i] = fmt.Sprint(v)
			}
		}
		all = append(all, row)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, errors.Join(err, rows.Close())
}
