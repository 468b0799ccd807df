package main

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/testproxy"
)

// A step is something by which a process changes what outlasts it: a message to or from
// the database server, or a call that writes to a disk. Each waits at the gate for its verdict.
type step struct {
	testproxy.Message        // of a call, only Leads is set: it differs from the one before
	call              string // empty for a message
	file              string
	carries           bool // it belongs to a transaction with records

	by      *process
	verdict chan testproxy.Verdict // a call that is Cut fails with an I/O error
}

func (s *step) String() string {
	if s.call != "" {
		return fmt.Sprintf("%s's %s of %s", s.by.name, s.call, s.file)
	}
	return fmt.Sprintf("%s's %s %.70q", s.by.name, map[bool]string{true: "request", false: "reply"}[s.Request], s.Bytes)
}

// release lets the step, and its process, go on.
func (s *step) release(v testproxy.Verdict) { s.verdict <- v }

// An aim chooses a step. It is shown one after another until it does.
type aim func(*step) bool

// nth aims at the n-th step that another aim would choose, from 1.
func nth(n int, a aim) aim {
	return func(s *step) bool {
		if a(s) {
			n--
		}
		return n == 0
	}
}

// after aims as then does, from the step that first chooses.
func after(first, then aim) aim {
	begun := false
	return func(s *step) bool {
		begun = begun || first(s)
		return begun && then(s)
	}
}

func leading(s *step) bool     { return s.Leads }
func carrying(s *step) bool    { return s.carries }
func diskCall(s *step) bool    { return s.Leads && s.call != "" }
func wireMessage(s *step) bool { return s.Leads && s.call == "" }
func commit(s *step) bool      { return s.carries && s.Commits && s.Request }
func commitReply(s *step) bool { return s.carries && s.Commits && !s.Request }

// A gate holds up the step that it is aimed at, and with it all others of that process.
type gate struct {
	*scope
	caught chan *step

	mu      sync.Mutex
	aim     aim
	delay   time.Duration
	awaited *regexp.Regexp // nil once it has been heard
}

func newGate(s *scope) *gate { return &gate{scope: s, caught: make(chan *step, 1)} }

func (g *gate) arm(a aim) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.aim = a
}

// slow makes each step take some time, so that the work lasts.
func (g *gate) slow(d time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.delay = d
}

func (g *gate) pass(s *step) testproxy.Verdict {
	s.by.stepping.Lock()
	defer s.by.stepping.Unlock()
	g.mu.Lock()
	chosen, delay := g.aim != nil && !s.by.doomed.Load() && g.aim(s), g.delay
	if chosen {
		g.aim, s.verdict = nil, make(chan testproxy.Verdict, 1)
		g.caught <- s
	}
	g.mu.Unlock()
	if !chosen {
		if s.Leads {
			time.Sleep(delay)
		}
		return testproxy.Pass
	}
	select {
	case v := <-s.verdict:
		return v
	case <-g.ctx.Done():
		return testproxy.Cut
	}
}

// judge passes one connection's messages through the gate.
func (g *gate) judge(p *process) testproxy.Judge {
	carries := false
	return func(m testproxy.Message) testproxy.Verdict {
		if m.Request {
			carries = carries || bytes.Contains(m.Bytes, []byte(marker))
		} else {
			g.hear(m.Bytes)
		}
		s := &step{Message: m, by: p, carries: carries}
		carries = carries && !commitReply(s)
		return g.pass(s)
	}
}

// listenFor returns what tells whether the database has said some words to Rowdock since, or Rowdock in its log.
func (g *gate) listenFor(words string) (heard func() bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.awaited = regexp.MustCompile(words)
	return func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		return g.awaited == nil
	}
}

func (g *gate) hear(said []byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.awaited != nil && g.awaited.Match(said) {
		g.awaited = nil
	}
}
