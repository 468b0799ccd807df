package main

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"hash/fnv"
	seeded "math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
)

// A cell is a source, a store and a way of writing.
type cell struct {
	from, store string
	target
}

func (c cell) String() string {
	return c.from + "/" + c.store + "/" + map[bool]string{true: "add", false: "insert"}[c.adds]
}

func (c cell) embedded() bool { return c.store == "sqlite" }

// side is a second table, for records whose number is not known in advance.
func (c cell) side() target { return target{"side", c.adds} }

// A plan is what a trial is to do.
type plan struct {
	cell
	title     string
	pair      bool   // two instances do the work
	crashes   string // the kind of server that it needs to itself
	smallDisk bool   // under SQLite, and under the state folders
	script    func(*trial)
}

func (p plan) name() string { return p.String() + "/" + p.title }

// A trial puts one cell, on a database of its own, through a fault at a time. Each strikes a lot of its own.
type trial struct {
	*scope
	plan
	*tally
	program string
	server  *testdb.Server // if the plan crashes one
	seed    uint64
	random  *seeded.Rand

	db          *testdb.DB
	glance      *sql.DB // as db, but it waits for no lock of SQLite's
	role, login string  // Rowdock's, which may only read and write rows
	token       string
	gate        *gate
	source      source
	instances   []*instance
	flaws       [lotSize]string
	offered     []record
	jobs        atomic.Int64
	excused     atomic.Bool // the fault at hand is one for which a command may stop, or a server not start
	alterations int
}

const (
	requestSize = 3
	batchSize   = 2 * requestSize
	lotSize     = 4 * batchSize
)

func randomFor(seed uint64, name string) *seeded.Rand {
	hash := fnv.New64()
	hash.Write([]byte(name))
	return seeded.New(seeded.NewPCG(seed, hash.Sum64()))
}

func toss(seed uint64, name string) bool { return randomFor(seed, name).IntN(2) == 0 }

// either chooses between two variants. The trial that differs only in its way of writing gets the other.
func either[V any](t *trial, one, other V) V {
	if t.adds == toss(t.seed, fmt.Sprint(t.from, t.store, t.title, one)) {
		one = other
	}
	t.log.Print("variant: ", one)
	return one
}

func (t *trial) between(least, most time.Duration) time.Duration {
	return least + time.Duration(t.random.Int64N(int64(most-least)))
}

func (t *trial) run() {
	t.random, t.token, t.gate = randomFor(t.seed, t.name()), rand.Text(), newGate(t.scope)
	for batch, flaw := range []string{breaksCheck, wrongType, breaksCheck, malformed} {
		t.flaws[batch*batchSize+t.random.IntN(batchSize)] = flaw
	}
	t.makeDatabase()
	t.source = sources[t.from](t)
	t.makeInstances()
	t.script(t)

	// A last lot, after a clean restart, brings out what the source still holds and any position that is wrong.
	t.shutDown()
	for _, i := range t.instances {
		i.benched.Store(false)
	}
	t.newRound(false).finish()
	t.shutDown()
	t.must(t.check(t.db.SQL, t.offered, t.source.spell))
	if t.source.check != nil {
		t.must(t.source.check())
	}
	t.countRecords(len(t.offered))
}

func (t *trial) makeDatabase() {
	if t.crashes == t.store {
		t.db = t.server.New(t)
	} else {
		t.db = testdb.New(t, t.store)
	}
	tables := t.definition() + "; " + t.side().definition()
	if t.login = t.db.URL; t.embedded() {
		if t.smallDisk {
			testbed.SmallDisk(t, filepath.Dir(t.databaseFile()), smallDiskKilobytes)
		}
		t.db.Exec("PRAGMA journal_mode = " + either(t, "delete", "wal") + "; " + tables)
		t.runToEnd(t.program, t.db.URL, clean, "init")
		t.glance = t.openSQLite(t.databaseFile())
		t.Cleanup(func() { t.glance.Close() })
		return
	}
	t.glance = t.db.SQL
	t.db.Exec(tables)
	role, login := t.db.Role()
	t.role, t.login = role, login.String()
	t.db.Disown(role) // MySQL's sessions would not notice that a right on a whole database is gone
	t.runToEnd(t.program, t.db.URL, clean, "init", "--role", role, "--table", t.table, "--table", t.side().table)
}

// openSQLite keeps no connection, so that Rowdock's can be the first and the last.
func (t *trial) openSQLite(path string) *sql.DB {
	db := testbed.The(sql.Open("sqlite3", "file:"+path+"?_pragma=busy_timeout(20)&_pragma=synchronous(off)"))(t)
	db.SetMaxIdleConns(0)
	return db
}

func (t *trial) databaseFile() string { return strings.TrimPrefix(t.db.URL, "sqlite:") }

func (t *trial) makeInstances() {
	t.instances = []*instance{t.newInstance("a")}
	if t.pair {
		t.instances = append(t.instances, t.newInstance("b"))
	}
	if !t.source.served {
		return
	}
	t.write("rowdock.yaml", fmt.Sprintf("batch_size: %d\nmax_handlers: 4\nquery_timeout: %s\ndocuments: {%s, %s}\nsources: {s: {%s}}\n",
		batchSize, queryTimeout, t.documentType(), t.side().documentType(), t.source.settings))
	for _, i := range t.instances {
		if t.smallDisk {
			testbed.SmallDisk(t, t.path(i.stateFolder()), smallDiskKilobytes)
		}
		t.Go(i.serve)
	}
}

const queryTimeout = 5 * time.Second

func (t *trial) shutDown() {
	for _, i := range t.instances {
		i.bench()
	}
}

// job runs what the work on a lot is not finished without.
func (t *trial) job(do func()) {
	t.jobs.Add(1)
	t.Go(func() { do(); t.jobs.Add(-1) })
}

func (t *trial) onEach(do func(*instance)) {
	for _, i := range t.instances {
		t.job(func() { do(i) })
	}
}

// awake counts the instances whose server runs.
func (t *trial) awake() (n int) {
	for _, i := range t.instances {
		if !i.benched.Load() && !i.current.Load().paused.Load() {
			n++
		}
	}
	return n
}

// left counts the records that have yet to take effect. It ends the trial if more have than were offered.
func (t *trial) left(db *sql.DB) (int, error) {
	settled, err := t.settled(db)
	if settled > len(t.offered) {
		t.Fatalf("%d records have taken effect %d times: %v", len(t.offered), settled, t.check(db, t.offered, t.source.spell))
	}
	return len(t.offered) - settled, err
}

// leftNow is left while a step is held. That may have SQLite's lock; its files are then read in a copy, as a crash would leave them.
func (t *trial) leftNow() int {
	left, err := t.left(t.glance)
	if err != nil && t.embedded() {
		for _, ending := range []string{"", "-journal", "-wal"} {
			t.must(os.RemoveAll(t.path("copy.db" + ending)))
			if content, err := os.ReadFile(t.databaseFile() + ending); err == nil {
				t.write("copy.db"+ending, string(content))
			}
		}
		copied := t.openSQLite(t.path("copy.db"))
		defer copied.Close()
		left, err = t.left(copied)
	}
	if err != nil {
		t.log.Print("what is left is not known: ", err)
		return 0
	}
	return left
}

// await is for what takes Rowdock no more than a few retries.
func (t *trial) await(what string, happened func() bool) {
	t.awaitWithin(testbed.Patience, what, happened)
}

func (t *trial) awaitWithin(limit time.Duration, what string, happened func() bool) {
	nudged := time.Now()
	if !t.within(limit, func() bool {
		if t.source.nudge != nil && time.Since(nudged) > 8*takeoverAfter {
			t.source.nudge()
			nudged = time.Now()
		}
		return happened()
	}) {
		t.hung(what)
	}
}

// hung ends the trial, with the stacks of its processes in the log.
func (t *trial) hung(what string) {
	for _, i := range t.instances {
		if p := i.current.Load(); p != nil {
			i.benched.Store(true)
			p.end(t.scope, syscall.SIGQUIT)
		}
	}
	t.Fatalf("hang: gave up waiting for %s; so far: %v", what, t.check(t.db.SQL, t.offered, t.source.spell))
}
