package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/rowdock/rowdock/internal/testdb"
)

// A tool is a way to run one loader.
type tool struct {
	name    string
	program *string // a pointer, because Rowdock is built after the targets are chosen
	args    func(setting) ([]string, error)
}

// A setting is what one run has to work with.
type setting struct {
	db      *testdb.Database
	file    string
	scratch string
}

// server splits a PostgreSQL URL from its schema, which only Go's drivers accept there.
func (s setting) server() (u *url.URL, schema string, err error) {
	if u, err = url.Parse(s.db.URL); err != nil {
		return nil, "", err
	}
	params := u.Query()
	schema = params.Get("search_path")
	params.Del("search_path")
	u.RawQuery = params.Encode()
	return u, schema, nil
}

// write makes a file for a tool to read.
func (s setting) write(name, content string) (string, error) {
	path := filepath.Join(s.scratch, name)
	return path, os.WriteFile(path, []byte(content), 0o600)
}

func rowdock(options ...string) tool {
	return tool{"rowdock", binary, func(s setting) ([]string, error) {
		return append([]string{"load", s.file, "--db", s.db.URL, "--table", "orders"}, options...), nil
	}}
}

var rowdockNested = tool{"rowdock", binary, func(s setting) ([]string, error) {
	config, err := s.write("rowdock.yaml", "documents: {orders: {table: orders, children: {lines: {table: order_lines}}}}\n")
	return []string{"load", s.file, "--db", s.db.URL, "--config", config, "--document", "orders"}, err
}}

// psql runs commands in one transaction. FILE stands for the file's path.
func psql(name string, commands ...string) tool {
	return tool{name, new("psql"), func(s setting) ([]string, error) {
		u, schema, err := s.server()
		if err != nil {
			return nil, err
		}
		args := []string{u.String(), "-X", "-q", "-1", "-v", "ON_ERROR_STOP=1", "-c", "SET search_path = " + schema}
		for _, c := range commands {
			args = append(args, "-c", strings.ReplaceAll(c, "FILE", "'"+s.file+"'"))
		}
		return args, nil
	}}
}

var psqlCopy = psql(`psql \copy`, `\copy orders FROM FILE (FORMAT csv, HEADER)`)

// staged copies the file's columns to a temporary table, and applies that with one statement.
func staged(name, columns, statement string) tool {
	return psql("staging and "+name,
		"SET work_mem = '256MB'; SET temp_buffers = '512MB'",
		"CREATE TEMP TABLE staging AS SELECT "+columns+" FROM orders LIMIT 0",
		`\copy staging FROM FILE (FORMAT csv, HEADER)`,
		"ANALYZE staging",
		statement)
}

var sqliteImport = tool{"sqlite3 .import", new("sqlite3"), func(s setting) ([]string, error) {
	return []string{"-bail", strings.TrimPrefix(s.db.URL, "sqlite:"), ".import --csv --skip 1 '" + s.file + "' orders"}, nil
}}

var parallelCopy = tool{"timescaledb-parallel-copy", new("timescaledb-parallel-copy"), func(s setting) ([]string, error) {
	u, schema, err := s.server()
	if err != nil {
		return nil, err
	}
	return []string{"-connection", u.String(), "-schema", schema, "-table", "orders", "-file", s.file, "-skip-header", "-workers", "4"}, nil
}}

// pgloader is set up as it does best on bad data: with small batches, on the server's Unix socket.
var pgloader = tool{"pgloader", new("pgloader"), func(s setting) ([]string, error) {
	u, schema, err := s.server()
	if err != nil {
		return nil, err
	}
	socket, err := s.db.Query("SELECT split_part(current_setting('unix_socket_directories'), ',', 1) || ':' || current_setting('port')")
	if err != nil {
		return nil, err
	}
	commands, err := s.write("orders.load", fmt.Sprintf(`LOAD CSV FROM '%s' WITH ENCODING utf-8
		INTO postgresql://%s@unix:%s%s TARGET TABLE %s.orders
		WITH skip header = 1, fields terminated by ',', fields optionally enclosed by '"',
			fields escaped by double-quote, batch rows = 1000;`, s.file, u.User, socket[0][0], u.Path, schema))
	return []string{"--quiet", "--root-dir", filepath.Join(s.scratch, "pgloader"), commands}, err
}}
