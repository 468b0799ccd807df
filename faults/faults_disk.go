package main

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/rowdock/rowdock/internal/testproxy"
)

const smallDiskKilobytes = 8000

var (
	fullDatabaseDisk = fault{name: "full disk under SQLite", fits: cell.embedded, needs: smallDisk, strike: func(r *round) bool {
		return r.fill(filepath.Dir(r.databaseFile()), r.somewhere())
	}}
	fullStateDisk = fault{name: "full disk under the state folder", fits: defers, needs: smallDisk, early: true, strike: func(r *round) bool {
		r.instances[0].awaitListening()
		return r.fill(r.path(r.instances[0].stateFolder()), nth(1+r.random.IntN(30), diskCall))
	}}
)

// fill takes all the room of a small disk at some step, until Rowdock has said that there is none.
func (r *round) fill(folder string, a aim) bool {
	s := r.hold(a)
	if s == nil {
		return false
	}
	heard := r.gate.listenFor("disk is full|no space left")
	ballast := filepath.Join(folder, "ballast")
	if err := os.WriteFile(ballast, make([]byte, smallDiskKilobytes<<10), 0o600); !errors.Is(err, syscall.ENOSPC) {
		r.Fatalf("the disk did not fill: %v", err)
	}
	s.release(testproxy.Pass)
	struck := r.within(5*time.Second, func() bool {
		// A server does not log an error that it has just logged.
		if s, _ := r.instances[0].client().standing("s"); s.LastError.Ongoing {
			r.gate.hear([]byte(s.LastError.Error))
		}
		return heard() || r.settled()
	}) && heard()
	r.sleep(r.between(0, 300*time.Millisecond))
	r.must(os.Remove(ballast))
	return struck
}
