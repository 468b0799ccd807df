package main

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"time"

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

	documents string // what a server's configuration says of them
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

// files returns the file, or those in it if it is a folder.
func (s setting) files() ([]string, error) {
	files, err := filepath.Glob(filepath.Join(s.file, "*", "*"))
	if files == nil {
		files = []string{s.file}
	}
	return files, err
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
	config, err := s.write("rowdock.yaml", s.documents)
	return []string{"load", s.file, "--db", s.db.URL, "--config", config, "--document", "orders"}, err
}}

// command is a run of Rowdock that takes no file.
func command(args ...string) tool {
	return tool{"rowdock", binary, func(s setting) ([]string, error) { return append([]string{"--db", s.db.URL}, args...), nil }}
}

// run runs the tool to its end, and returns what it printed.
func (t tool) run(ctx context.Context, s setting) (finished *exec.Cmd, out []byte, took time.Duration, err error) {
	args, err := t.args(s)
	if err != nil {
		return nil, nil, 0, err
	}
	cmd, start := exec.CommandContext(ctx, *t.program, args...), time.Now()
	var messages bytes.Buffer
	cmd.Stderr = &messages
	const finishedWithRejects = 3
	if out, err = cmd.Output(); err != nil && cmd.ProcessState.ExitCode() != finishedWithRejects {
		return nil, nil, 0, fmt.Errorf("%w: %s", err, messages.Bytes()[max(0, messages.Len()-1000):])
	}
	return cmd, out, time.Since(start), nil
}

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
