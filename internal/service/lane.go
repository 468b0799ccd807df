package service

import (
	"errors"
	"time"

	"github.com/rowdock/rowdock/internal/config"
	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/group"
	"github.com/rowdock/rowdock/internal/handler"
	"github.com/rowdock/rowdock/internal/message"
	"github.com/rowdock/rowdock/internal/store"
)

// lane commits one source's requests for one type together. Lanes wait for
// each other only at the pool, so one source's bad data or locked table slows no other.
type lane struct {
	group.Queue[*request]
	setup    *setup
	source   *source
	writer   *message.Writer
	types    []*config.Document
	messages []*message.Message
}

type laneKey struct {
	*source
	*config.Document
}

type request struct {
	messages []*message.Message
	err      error
}

func (s *Service) lane(u *setup, c *source, d *config.Document) *lane {
	key := laneKey{c, d}
	u.mu.RLock()
	l := u.lanes[key]
	u.mu.RUnlock()
	if l != nil {
		return l
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.lanes[key] == nil {
		l = &lane{setup: u, source: c, types: []*config.Document{d}, writer: s.writer(u, c, func(settings *config.Load) {
			if settings.OnError == config.OnErrorStop { // each request is a source of its own
				settings.OnError = config.OnErrorLeave
			}
		})}
		l.Commit, u.lanes[key] = l.commit, l
	}
	return u.lanes[key]
}

func (l *lane) submit(messages []*message.Message) error {
	for _, m := range messages {
		m.Types = l.types
	}
	r := &request{messages: messages}
	l.Submit(r)
	return r.err
}

// unwritten reports whether a write failed on the database's side, and surely left nothing.
// A commit that was sent may have landed, and a request that only waited too long met no outage.
func unwritten(err error) bool {
	return store.IsTransient(err) && !errors.Is(err, message.ErrUnsure) && !errors.Is(err, handler.ErrBusy)
}

// A deadlock, a lost race or a dead connection is soon over. An outage is for the sender to outwait.
const (
	tries        = 4
	triesAtMost  = time.Second
	betweenTries = 5 * time.Millisecond
)

func (l *lane) commit(waiting []*request) (done int) {
	l.messages = l.messages[:0]
	for _, r := range waiting {
		l.messages = append(l.messages, r.messages...)
	}
	defer clear(l.messages)

	start := time.Now()
	n, err := write(l.writer, l.setup, l.messages, nil)
	for try := 1; try < tries && unwritten(err) && time.Since(start) < triesAtMost; try++ {
		time.Sleep(betweenTries << try)
		n, err = write(l.writer, l.setup, l.messages, nil)
	}
	if err != nil {
		l.source.fail(err)
		// What is no message's fault would meet the others too.
		if _, mistaken := errors.AsType[*document.Mistake](err); mistaken || store.IsTransient(err) && !errors.Is(err, message.ErrUnsure) {
			n = len(l.messages)
		}
	}
	for ; n > 0; done++ {
		waiting[done].err, n = err, n-len(waiting[done].messages)
	}
	return done
}
