package testdb

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Server is a PostgreSQL, MariaDB or RabbitMQ for one user alone, who may therefore crash it.
type Server struct {
	URL     string
	kind    string
	script  *exec.Cmd
	orders  io.WriteCloser // the server lasts as long as this is open
	answers *bufio.Reader
	stderr  bytes.Buffer
	down    bool
}

// StartServer starts "postgres", "mysql" or "rabbitmq" with scripts/with-servers. The caller closes it.
func StartServer(kind string) (*Server, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, err
	}
	s := &Server{kind: kind, script: exec.Command(filepath.Join(filepath.Dir(string(module)), "scripts", "with-servers"), "--crashable", kind)}
	s.script.Stderr = &s.stderr
	answers, err := s.script.StdoutPipe()
	if err == nil {
		s.orders, err = s.script.StdinPipe()
	}
	if err == nil {
		err = s.script.Start()
	}
	if err != nil {
		return nil, err
	}
	s.answers = bufio.NewReader(answers)
	s.URL, err = s.answer()
	return s, err
}

func (s *Server) answer() (string, error) {
	line, err := s.answers.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("the script that runs %s has ended: %w", s.kind, s.Close())
	}
	return strings.TrimSpace(line), nil
}

func (s *Server) turn(down bool, order string) error {
	if s.down == down {
		return nil
	}
	s.down = down
	_, _ = fmt.Fprintln(s.orders, order) // if that fails, there is no answer either
	_, err := s.answer()
	return err
}

// Crash kills all of the server's processes.
func (s *Server) Crash() error { return s.turn(true, "crash") }

// Launch starts a crashed server again, at its address and on its data. It may take a while longer to answer.
func (s *Server) Launch() error { return s.turn(false, "launch") }

// Close ends the server and removes its data.
func (s *Server) Close() error {
	_ = s.orders.Close() // closed already if the script has ended
	if err := s.script.Wait(); err != nil {
		return fmt.Errorf("%w\n%s", err, &s.stderr)
	}
	return nil
}

// New returns a fresh database on the server.
func (s *Server) New(t T) *DB {
	t.Helper()
	db := newOn(t, s.kind, s.URL)
	db.SQL.SetMaxIdleConns(0) // none would outlive a crash
	return db
}

// Crashable returns a database on a PostgreSQL of its own, and what crashes and restarts that.
func Crashable(t T) (db *DB, crash func()) {
	t.Helper()
	Require(t, "postgres")
	s, err := StartServer("postgres")
	require(t, err)
	t.Cleanup(func() { require(t, s.Close()) })
	return s.New(t), func() {
		require(t, s.Crash())
		require(t, s.Launch())
	}
}
