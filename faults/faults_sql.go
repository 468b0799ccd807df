package main

import (
	"database/sql"
	"fmt"
	"regexp"
	"time"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testproxy"
)

// What other users of the database do.
var (
	revocation = fault{name: "revoked grant", fits: overWire, strike: revoke}
	alteration = fault{name: "ALTER TABLE", fits: anywhere, strike: alter}
	deadlock   = fault{name: "deadlock", fits: overWire, strike: entangle}
	lockedOut  = fault{name: "another writer's long lock", fits: cell.embedded, strike: lockOut}
)

// noticed waits until Rowdock has been heard to meet a fault, or has finished without.
func (r *round) noticed(heard func() bool) bool {
	r.await("the fault to be met", func() bool { return heard() || r.settled() })
	return heard()
}

func revoke(r *round) bool {
	s := r.hold(r.somewhere())
	if s == nil {
		return false
	}
	r.excused.Store(true)
	rights := "INSERT, UPDATE ON " + []string{r.table, "rowdock_rejects"}[r.random.IntN(2)]
	heard := r.gate.listenFor("permission denied|command denied")
	r.db.Exec("REVOKE " + rights + " FROM " + r.role)
	s.release(testproxy.Pass)
	struck := r.noticed(heard)
	r.sleep(r.between(0, 300*time.Millisecond))
	r.db.Exec("GRANT " + rights + " TO " + r.role)
	return struck
}

// alterations are made in turn. A column that changes its width would spoil values that are sent in binary.
var alterations = map[string][]string{
	"postgres": {"ALTER account TYPE bigint", "ADD spare integer", "ALTER account TYPE integer", "DROP spare"},
	"mysql":    {"MODIFY account bigint", "ADD spare integer FIRST", "MODIFY account integer", "DROP spare"},
	"sqlite":   {"ADD spare integer", "DROP spare"},
}

// alter counts if records are still left once the table has been altered.
func alter(r *round) bool {
	s := r.hold(carrying)
	if s == nil {
		return false
	}
	all := alterations[r.store]
	statement := "ALTER TABLE " + r.table + " " + all[r.alterations%len(all)]
	r.alterations++
	r.gate.slow(10 * time.Millisecond)
	conn := r.connect()
	defer conn.Close()
	if r.embedded() { // SQLite has no queue for its lock, and Rowdock leaves that free only for a moment
		testbed.The(conn.ExecContext(r.ctx, "PRAGMA busy_timeout = 0"))(r)
	}
	time.AfterFunc(20*time.Millisecond, func() { s.release(testproxy.Pass) })
	for began := time.Now(); ; r.sleep(50 * time.Microsecond) {
		if _, err := conn.ExecContext(r.ctx, statement); err == nil {
			break
		} else if time.Since(began) > testbed.Patience {
			r.hung(fmt.Sprintf("%s (%v)", statement, err))
		}
	}
	return r.unsettled()
}

func (r *round) connect() *sql.Conn { return testbed.The(r.db.SQL.Conn(r.ctx))(r) }

// A rival is another writer, which takes in the other order the locks that Rowdock does. It sees to it that it is not the one undone.
type rival struct{ begin, lockRejects, lockTable string }

var rivals = map[string]rival{
	"postgres": {
		"BEGIN; SET LOCAL deadlock_timeout = '1min'; SET LOCAL lock_timeout = '3s'",
		"LOCK rowdock_rejects IN SHARE MODE", "LOCK %s IN SHARE MODE",
	},
	"mysql": { // InnoDB undoes the transaction that has written less
		`CREATE TABLE IF NOT EXISTS ballast (n integer); SET innodb_lock_wait_timeout = 3; SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; BEGIN;
		INSERT INTO ballast WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 500) SELECT n FROM up`,
		"SELECT max(message) FROM rowdock_rejects FOR UPDATE", "SELECT max(note) FROM %s FOR UPDATE",
	},
}

var writesRejects = regexp.MustCompile(`(COPY|INTO|INTO TABLE|DELETE FROM) \S*rowdock_rejects`)

func entangle(r *round) bool {
	s := r.hold(func(s *step) bool { return s.carries && s.Request && writesRejects.Match(s.Bytes) })
	if s == nil {
		return false
	}
	heard := r.gate.listenFor("deadlock detected|Deadlock found")
	conn, other := r.connect(), rivals[r.store]
	defer conn.Close()
	testbed.The(conn.ExecContext(r.ctx, other.begin))(r)
	_, err := conn.ExecContext(r.ctx, other.lockRejects)
	time.AfterFunc(50*time.Millisecond, func() { s.release(testproxy.Pass) })
	if err == nil {
		_, err = conn.ExecContext(r.ctx, fmt.Sprintf(other.lockTable, r.table))
	}
	r.log.Print("the other writer's error: ", err)
	testbed.The(conn.ExecContext(r.ctx, "ROLLBACK"))(r)
	return r.noticed(heard)
}

// lockOut keeps SQLite's lock for longer than Rowdock waits for it at a time.
func lockOut(r *round) bool {
	conn := r.connect()
	defer conn.Close()
	testbed.The(conn.ExecContext(r.ctx, "BEGIN IMMEDIATE"))(r)
	heard := r.gate.listenFor("database is locked|did not answer in time")
	r.begin()
	struck := r.within(20*time.Second, heard)
	testbed.The(conn.ExecContext(r.ctx, "ROLLBACK"))(r)
	return struck
}
