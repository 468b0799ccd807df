package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rowdock/rowdock/internal/testbed"
)

// A process is one run of rowdock.
type process struct {
	name   string
	cmd    *exec.Cmd
	stdout bytes.Buffer
	url    atomic.Pointer[string] // where it listens, once it does
	ended  chan struct{}

	neverConnected bool // it has said so, and may then stop

	stepping sync.Mutex  // held by the step at the gate
	doomed   atomic.Bool // it has been told to end
	slain    atomic.Bool // and given no chance to do so cleanly
	paused   atomic.Bool
}

func (s *scope) newProcess(name, program string, env []string, args ...string) *process {
	p := &process{name: name, cmd: exec.CommandContext(s.ctx, program, args...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout = s.dir, append(os.Environ(), env...), &p.stdout
	return p
}

// start has launch start the process, and shows each line of its standard error to hear and in the log.
func (p *process) start(s *scope, launch func(*exec.Cmd) error, hear func([]byte)) {
	stderr, err := p.cmd.StderrPipe()
	if err == nil {
		err = launch(p.cmd)
	}
	if _, skipped := errors.AsType[skip](err); skipped {
		s.Skipf("%v", err)
	}
	s.must(err)
	s.log.Printf("%s$ rowdock %s", p.name, strings.Join(p.cmd.Args[1:], " "))
	s.Go(func() {
		defer close(p.ended)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			s.log.Printf("%s: %s", p.name, lines.Bytes())
			hear(lines.Bytes())
			p.neverConnected = p.neverConnected || bytes.HasPrefix(lines.Bytes(), []byte("Check --db and the database"))
			var line struct{ Msg, URL string }
			if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "listening" {
				p.url.Store(&line.URL)
			}
		}
		_ = p.cmd.Wait() // the status is in ProcessState
		p.url.Store(nil)
		s.log.Printf("%s: %s", p.name, p.cmd.ProcessState)
	})
}

// The statuses with which a process ends.
const (
	clean       = 0
	unfinished  = 1
	withRejects = 3
)

func (p *process) wait(s *scope) (status int) {
	receive(s, p.ended)
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) } // it may have ended

// end sends a signal, and waits until the process has ended. SIGQUIT has it log its stacks.
func (p *process) end(s *scope, signal os.Signal) {
	p.doomed.Store(true)
	p.slain.Store(signal != syscall.SIGTERM)
	p.signal(signal)
	p.signal(syscall.SIGCONT)
	select {
	case <-p.ended:
	case <-time.After(testbed.Patience):
		p.end(s, syscall.SIGQUIT)
		s.Fatalf("hang: %s did not end on the signal %q", p.name, signal)
	}
}

// runToEnd runs a command that meets no fault.
func (s *scope) runToEnd(program, db string, status int, args ...string) {
	p := s.newProcess("setup", program, []string{"ROWDOCK_DB=" + db}, args...)
	if p.start(s, (*exec.Cmd).Start, func([]byte) {}); p.wait(s) != status {
		s.Fatalf("rowdock %s: %s", strings.Join(args, " "), p.cmd.ProcessState)
	}
}
