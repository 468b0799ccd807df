package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	seeded "math/rand/v2"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rowdock/rowdock/internal/testbed"
	"github.com/rowdock/rowdock/internal/testdb"
	"github.com/rowdock/rowdock/internal/testproxy"
)

// A soak keeps one server under mixed load, and watches what might grow.
type soak struct {
	*scope
	client
	seed    uint64
	store   string
	program string
	length  time.Duration

	db     *testdb.DB
	cable  *testproxy.Proxy // nil for SQLite
	server *process
	lanes  []*lane
	until  time.Time
	load   sync.WaitGroup
}

const soakHandlers = 6

// soakAll soaks a server on each store, side by side.
func soakAll(ctx context.Context, o options, length time.Duration) error {
	var stores []string
	for _, store := range testdb.Kinds() {
		if o.only.MatchString(store) {
			stores = append(stores, store)
		}
	}
	if stores == nil {
		return fmt.Errorf("no store matches %q", o.only)
	}
	var running sync.WaitGroup
	reports, errs := make([]strings.Builder, len(stores)), make([]error, len(stores))
	for i, store := range stores {
		running.Go(func() {
			dir := filepath.Join(o.dir, "soak-"+store)
			if err := inScope(ctx, dir, func(s *scope) {
				(&soak{scope: s, seed: o.seed, store: store, program: o.program, length: length}).run(&reports[i])
			}); err != nil {
				errs[i] = fmt.Errorf("%s: %w\n  log: %s/log", store, err, dir)
			}
		})
	}
	running.Wait()
	for i := range reports {
		fmt.Fprint(o.out, reports[i].String())
	}
	return errors.Join(errs...)
}

// keep is how long keys, changes and finished loads are kept: a small part of the soak, so that most are removed in it.
func (s *soak) keep() time.Duration { return max(s.length/30, 10*time.Second).Round(time.Second) }

func (s *soak) run(out io.Writer) {
	s.db = testdb.New(s, s.store)
	s.makeLanes()
	s.startServer()
	s.until = time.Now().Add(s.length)
	s.startLoad()
	feed := s.subscribe(s.lanes[0])
	gauges := s.watch()
	s.load.Wait()

	var total counts
	for _, l := range s.lanes {
		s.must(s.setMode(testbed.Patience, l.table, "OPEN"))
		s.within(testbed.Patience, func() bool { n, _ := l.settled(s.db.SQL); return n >= len(l.offered) }) // the check says what is amiss
		c := l.offered.counts()
		total = counts{total.Read + c.Read, total.Written + c.Written, total.Rejected + c.Rejected}
	}
	if want := int64(s.lanes[0].offered.counts().Written); !s.within(testbed.Patience, func() bool { return feed.Load() == want }) {
		s.Fatalf("the subscriber has had %d changes of %d", feed.Load(), want)
	}
	if s.server.end(s.scope, syscall.SIGTERM); s.server.wait(s.scope) != clean {
		s.Fatalf("the server's end: %s", s.server.cmd.ProcessState)
	}
	for _, l := range s.lanes {
		if err := l.check(s.db.SQL, l.offered, record.json); err != nil {
			s.Fatalf("%s: %v", l.table, err)
		}
	}
	fmt.Fprintf(out, "\n%s, %s: %d records were written and %d rejected, each once; the subscriber had all %d changes.\n\n",
		s.store, s.length, total.Written, total.Rejected, feed.Load())
	s.must(s.judge(out, gauges))
}

func (s *soak) startServer() {
	dbURL := s.db.URL
	if s.store == "sqlite" {
		s.db.Exec("PRAGMA journal_mode = wal")
	} else {
		u := testbed.The(url.Parse(dbURL))(s)
		s.cable = testproxy.Cable(s, u.Host)
		u.Host = s.cable.Address
		dbURL = u.String()
	}
	var documents, sources []string
	for _, l := range s.lanes {
		s.db.Exec(l.definition())
		documents, sources = append(documents, l.documentType(l.typeSettings...)), append(sources, fmt.Sprintf("%s: {%s}", l.table, l.settings))
	}
	s.write("rowdock.yaml", fmt.Sprintf("max_handlers: %d\nkeep_keys: %s\nqueries: {some: {sql: 'SELECT * FROM keyed WHERE account = :account'}}\ndocuments:\n  %s\nsources:\n  %s\n",
		soakHandlers, s.keep(), strings.Join(documents, "\n  "), strings.Join(sources, "\n  ")))

	token := rand.Text()
	s.server = s.newProcess("server", s.program, []string{"ROWDOCK_DB=" + dbURL, "ROWDOCK_TOKEN=" + token}, "serve", "--listen", "127.0.0.1:0", "--state", "state")
	s.server.start(s.scope, (*exec.Cmd).Start, func([]byte) {})
	s.client = client{s.scope, token, s.server.url.Load}
	if !s.within(testbed.Patience, func() bool { return s.url() != nil }) {
		s.Fatalf("the server did not start")
	}
}

// every does something again and again, with a pause between, until the soak's time is up.
func (s *soak) every(pause time.Duration, name string, do func(*seeded.Rand)) {
	s.load.Add(1)
	s.Go(func() {
		defer s.load.Done()
		for random := randomFor(s.seed, name); time.Now().Before(s.until); s.sleep(pause) {
			do(random)
		}
	})
}
