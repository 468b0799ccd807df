package e2e

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/rowdock/rowdock/internal/testdb"
)

// A process is a running rowdock.
type process struct {
	t              testdb.T
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr output
	done           chan struct{}
}

// An output can be read while the process writes to it.
type output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

func (r *rig) start(args ...string) *process {
	r.t.Helper()
	r.restrict()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	p := &process{t: r.t, cmd: exec.CommandContext(ctx, r.program, args...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = r.dir, &p.stdout, &p.stderr
	// The host's zone and locale must never matter, so every test runs far from UTC and English.
	// With three processors, as many batches are under way as ever are.
	p.cmd.Env = append(os.Environ(), "ROWDOCK_DB="+r.url, "ROWDOCK_TOKEN="+r.token, "GOMAXPROCS=3", "TZ=America/Denver", "LC_ALL=de_DE.UTF-8")
	r.t.Cleanup(cancel)

	var err error
	p.stdin, err = p.cmd.StdinPipe()
	must(r.t, err)
	must(r.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // the status is in ProcessState
		close(p.done)
	}()
	r.t.Cleanup(func() { p.signal(os.Kill) })
	return p
}

// startLoad starts `rowdock load --json`.
func (r *rig) startLoad(args ...string) *process {
	r.t.Helper()
	return r.start(append([]string{"load", "--json"}, args...)...)
}

func (r *rig) run(args ...string) result {
	r.t.Helper()
	return r.start(args...).wait()
}

func (r *rig) load(args ...string) result {
	r.t.Helper()
	return r.startLoad(args...).wait()
}

// loadFile writes a file and loads it into the table t.
func (r *rig) loadFile(name, content string, args ...string) result {
	r.t.Helper()
	r.write(name, content)
	return r.load(append([]string{name, "--table", "t"}, args...)...)
}

// feed writes to standard input. A process that stops reading shows that in its result.
func (p *process) feed(content string) *process {
	_, _ = io.WriteString(p.stdin, content)
	return p
}

// awaitMessage waits until the process has said something, or has ended.
func (p *process) awaitMessage() *process {
	p.t.Helper()
	await(p.t, "a message", func() bool {
		select {
		case <-p.done:
			return true
		default:
			return p.stderr.String() != ""
		}
	})
	return p
}

// signal sends a signal, unless the process has ended, and waits for its end.
func (p *process) signal(s os.Signal) result {
	_ = p.cmd.Process.Signal(s)
	<-p.done
	return p.wait()
}

// wait ends standard input and waits for the result.
func (p *process) wait() result {
	_ = p.stdin.Close() // closed already if the process has ended
	<-p.done
	return result{p.t, strings.Join(p.cmd.Args[1:], " "), p.cmd.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}
