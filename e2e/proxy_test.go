package e2e

import (
	"net/url"
	"sync/atomic"

	"github.com/rowdock/rowdock/internal/testproxy"
)

// serverKinds are the stores that are reached over a connection.
var serverKinds = []string{"postgres", "mysql"}

// plug routes rowdock through a cable.
func (r *rig) plug() (cable *testproxy.Proxy) {
	r.editURL(func(u *url.URL) {
		cable = testproxy.Cable(r.t, u.Host)
		u.Host = cable.Address
	})
	return cable
}

func anyMessage(testproxy.Message) bool { return true }

func isCommit(m testproxy.Message) bool { return m.Commits }

// A fault cuts a connection at some message, which the other end then does not get.
type fault struct {
	request, reply func(testproxy.Message) bool // the messages at which it can happen
	late           bool                         // see testproxy.Late
}

// A proxy stands between rowdock and the test's server, and lets a fault happen once.
type proxy struct {
	*testproxy.Proxy
	fault
	countdown atomic.Int64
}

// interpose routes rowdock through a proxy that strikes at the n-th chance.
func (r *rig) interpose(f fault, n int) *proxy {
	r.t.Helper()
	p := &proxy{fault: f}
	p.countdown.Store(int64(n))
	r.editURL(func(u *url.URL) {
		p.Proxy = testproxy.Interpose(r.t, r.db.Kind, u, func() testproxy.Judge { return p.judge })
	})
	return p
}

func (p *proxy) judge(m testproxy.Message) testproxy.Verdict {
	chance := p.reply
	if m.Request {
		chance = p.request
	}
	if m.Greets || chance == nil || !chance(m) || p.countdown.Add(-1) != 0 {
		return testproxy.Pass
	} else if p.late {
		return testproxy.Late
	}
	return testproxy.Cut
}

// struck reports whether the fault has happened, once it has had all its effect.
func (p *proxy) struck() bool {
	p.AwaitLate()
	return p.countdown.Load() <= 0
}
