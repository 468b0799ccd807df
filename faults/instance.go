package main

import (
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testproxy"
)

// An instance is a place where rowdock runs, and is run again as a scheduler or a service manager would.
type instance struct {
	*trial
	name    string
	dbURL   string
	proxy   *testproxy.Proxy // nil for SQLite
	current atomic.Pointer[process]
	benched atomic.Bool // no process is started meanwhile
}

func (t *trial) newInstance(name string) *instance {
	i := &instance{trial: t, name: name, dbURL: t.login}
	if !t.embedded() {
		u := testbed.The(url.Parse(t.login))(t)
		i.proxy = testproxy.Interpose(t, t.store, u, func() testproxy.Judge { return t.gate.judge(i.current.Load()) })
		i.dbURL = u.String()
	}
	return i
}

func (i *instance) stateFolder() string { return "state-" + i.name }

// run runs a command until a run ends with a status that is wanted. Any other end has to be a fault's doing.
func (i *instance) run(wanted func(status int) bool, args ...string) *process {
	for {
		for i.benched.Load() {
			i.sleep(10 * time.Millisecond)
		}
		p := i.start(args)
		switch status := p.wait(i.scope); {
		case wanted(status):
			return p
		case status == unfinished && (i.excused.Load() || p.neverConnected):
			i.sleep(100 * time.Millisecond)
		case !p.slain.Load():
			i.Fatalf("rowdock %s gave up: %s", args[0], p.cmd.ProcessState)
		}
	}
}

func (i *instance) start(args []string) *process {
	// With three processors, as many batches are under way as ever are.
	p := i.newProcess(i.name, i.program, []string{"ROWDOCK_DB=" + i.dbURL, "ROWDOCK_TOKEN=" + i.token, "GOMAXPROCS=3"}, args...)
	p.stepping.Lock() // no fault can strike it before it is known as a process
	defer p.stepping.Unlock()
	i.current.Store(p)
	var last *step
	allow := func(call, file string) bool {
		if strings.HasSuffix(file, "-shm") { // only memory that SQLite's processes share
			return true
		}
		s := &step{by: p, call: call, file: file, carries: i.embedded() && strings.HasPrefix(file, i.databaseFile())}
		s.Leads, last = last == nil || last.call != call || last.file != file, s
		return i.gate.pass(s) == testproxy.Pass
	}
	p.start(i.scope, func(cmd *exec.Cmd) error { return startWatched(cmd, allow) }, i.gate.hear)
	return p
}

// command runs a load or a retry to its end, and returns what the last run printed.
func (i *instance) command(args ...string) []byte {
	return i.run(func(status int) bool { return status == withRejects }, args...).stdout.Bytes()
}

// serve keeps a server running.
func (i *instance) serve() {
	for {
		p := i.run(func(status int) bool { return status == clean }, "serve", "--listen", "127.0.0.1:0", "--state", i.stateFolder())
		if !p.doomed.Load() {
			i.Fatalf("the server ended unasked")
		}
	}
}

// client returns one for the instance's server, whichever process that is.
func (i *instance) client() client {
	return client{i.scope, i.token, func() *string {
		if p := i.current.Load(); p != nil {
			return p.url.Load()
		}
		return nil
	}}
}

func (i *instance) awaitListening() {
	i.await("the server "+i.name+" to listen", func() bool { return i.client().url() != nil })
}

// bench shuts the instance's server down, if it has one, and lets nothing start until benched is cleared.
func (i *instance) bench() {
	if !i.source.served {
		i.benched.Store(true)
		return
	}
	i.awaitListening()
	i.benched.Store(true)
	i.current.Load().end(i.scope, syscall.SIGTERM)
}
