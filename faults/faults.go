package main

import (
	"syscall"
	"time"

	"github.com/rowdock/rowdock/internal/testproxy"
)

// What happens to processes, connections and servers.
var (
	kill          = fault{name: "kill -9", fits: anywhere, strike: at((*round).somewhere, (*round).kill)}
	killDeferring = fault{name: "kill -9 while deferring", fits: defers, early: true, strike: at(
		func(r *round) aim { return nth(1+r.random.IntN(20), diskCall) }, (*round).kill)}
	pause    = fault{name: "pause", fits: anywhere, strike: at((*round).somewhere, (*round).pause)}
	takeover = fault{name: "pause until another has taken over", fits: canBeTakenOver, needs: twoInstances, strike: at((*round).somewhere, (*round).pauseForGood)}
	joining  = fault{name: "second instance", fits: anywhere, needs: twoInstances, strike: join}

	cut        = fault{name: "cut connection", fits: overWire, strike: at(someMessage, (*round).cut)}
	stall      = fault{name: "stalled connection or disk", fits: anywhere, strike: at((*round).somewhere, (*round).stall)}
	lostCommit = fault{name: "lost COMMIT", fits: overWire, strike: at(atCommit(commit), (*round).cut)}
	lostReply  = fault{name: "lost COMMIT reply", fits: overWire, strike: at(atCommit(commitReply), (*round).cut)}
	lateCommit = fault{name: "late COMMIT", fits: overWire, strike: at(atCommit(commit), func(_ *round, s *step) { s.release(testproxy.Late) })}
	lateReply  = fault{name: "late COMMIT reply", fits: overWire, strike: at(atCommit(commitReply), func(r *round, s *step) {
		r.sleep(queryTimeout + time.Second)
		s.release(testproxy.Pass)
	})}

	databaseCrash = fault{name: "database crash", fits: overWire, needs: ownDatabase, strike: at((*round).somewhere, func(r *round, s *step) {
		r.crashServer(func() { s.release(testproxy.Pass) })
	})}
	brokerCut = fault{name: "cut broker connection", fits: fromBroker, strike: at((*round).somewhere, func(r *round, s *step) {
		r.source.bus.Cable().Pull(true)
		r.outlast(s)
		r.source.bus.Cable().Pull(false)
	})}
	brokerRestart = fault{name: "broker restart", fits: fromBroker, needs: ownBroker, strike: at((*round).somewhere, func(r *round, s *step) {
		r.source.restart(func() { r.outlast(s) })
	})}
)

func (r *round) kill(s *step) {
	s.by.end(r.scope, syscall.SIGKILL)
	s.release(testproxy.Pass) // a message is on its way already
}

// cut fails a message or a disk call. A server need not start on a state folder that fails.
func (r *round) cut(s *step) {
	r.excused.Store(s.call != "" && r.source.served)
	s.release(testproxy.Cut)
}

func (r *round) stall(s *step) {
	r.sleep(r.between(queryTimeout/10, queryTimeout*7/5))
	s.release(testproxy.Pass)
}

// outlast lets a step go, and waits for a while.
func (r *round) outlast(s *step) {
	s.release(testproxy.Pass)
	r.sleep(r.between(0, takeoverAfter/2))
}

func (t *trial) crashServer(down func()) {
	t.must(t.server.Crash())
	down()
	t.must(t.server.Launch())
}

func (r *round) whilePaused(s *step, wait func()) {
	s.by.paused.Store(true)
	s.by.signal(syscall.SIGSTOP)
	s.release(testproxy.Pass)
	wait()
	s.by.signal(syscall.SIGCONT)
	s.by.paused.Store(false)
}

// pause lasts until leases, sessions and deliveries have run out.
func (r *round) pause(s *step) {
	r.whilePaused(s, func() { r.sleep(r.between(takeoverAfter*3/2, 3*takeoverAfter)) })
}

// takeoverPatience leaves time for the database to end a silent transaction, which takes a minute.
const takeoverPatience = 150 * time.Second

// canBeTakenOver is false where a paused process keeps a file's lock, or alone has the documents.
func canBeTakenOver(c cell) bool { return overWire(c) && c.from != "folder" && !defers(c) }

func (r *round) pauseForGood(s *step) {
	r.whilePaused(s, func() { r.awaitWithin(takeoverPatience, "the other instance to take over", r.settled) })
}

// join starts the second instance in the middle of the first one's work, and slows both so that they meet.
func join(r *round) bool {
	second := r.instances[1]
	second.bench()
	before := second.current.Load()
	s := r.hold(carrying)
	second.benched.Store(false)
	if s == nil {
		return false
	}
	r.gate.slow(10 * time.Millisecond)
	r.await("the second instance to start", func() bool { return second.current.Load() != before })
	r.sleep(r.between(0, 200*time.Millisecond))
	s.release(testproxy.Pass)
	return true
}
