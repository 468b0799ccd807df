package testdb

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// OwnPostgres is a PostgreSQL server for one user alone, who may therefore crash it.
type OwnPostgres struct {
	*Database
	script *exec.Cmd
	alive  io.Closer // the server lasts as long as this is open
}

// StartPostgres starts a server with scripts/with-servers. The caller closes it.
func StartPostgres() (*OwnPostgres, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, err
	}
	p := &OwnPostgres{script: exec.Command(filepath.Join(filepath.Dir(string(module)), "scripts", "with-servers"), "sh", "-c", "echo $ROWDOCK_TEST_POSTGRES; cat")}
	p.script.Env, p.script.Stderr = append(os.Environ(), "ROWDOCK_SERVERS=postgres", "ROWDOCK_TEST_POSTGRES="), os.Stderr
	out, err := p.script.StdoutPipe()
	if err == nil {
		p.alive, err = p.script.StdinPipe()
	}
	if err == nil {
		err = p.script.Start()
	}
	if err != nil {
		return nil, err
	}
	server, err := bufio.NewReader(out).ReadString('\n')
	if err == nil {
		p.Database, err = createPostgres(strings.TrimSpace(server))
	}
	if err != nil {
		return nil, errors.Join(err, p.alive.Close(), p.script.Wait())
	}
	p.Kind, p.drop = "postgres", func() error { return errors.Join(p.SQL.Close(), p.alive.Close(), p.script.Wait()) }
	p.SQL.SetMaxIdleConns(0) // none would outlive a crash
	return p, nil
}

// Crash kills one of the server's processes, upon which it ends all others and
// recovers from its log. It returns once the server answers again.
func (p *OwnPostgres) Crash() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	const checkpointer = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"
	var killed, now int
	if err := p.SQL.QueryRowContext(ctx, checkpointer).Scan(&killed); err != nil {
		return err
	}
	process, err := os.FindProcess(killed)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		return err
	}
	for p.SQL.QueryRowContext(ctx, checkpointer).Scan(&now) != nil || now == killed {
		if time.Sleep(10 * time.Millisecond); ctx.Err() != nil {
			return errors.New("PostgreSQL did not recover")
		}
	}
	return nil
}

// Crashable returns a database on a server of its own, where there is a PostgreSQL to test with at all.
func Crashable(t T) (db *DB, crash func()) {
	t.Helper()
	Require(t, "postgres")
	p, err := StartPostgres()
	require(t, err)
	t.Cleanup(func() { require(t, p.Close()) })
	return &DB{Database: p.Database, t: t}, func() { require(t, p.Crash()) }
}
