package e2e

import (
	"fmt"
	"net/url"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rowdock/rowdock/internal/testproxy"
)

// Another writer adds to a row that is not there yet, before one after another of the load's requests.
func TestAnUpsertMeetsARowThatArrivesMeanwhile(t *testing.T) {
	for name, c := range map[string]struct {
		file    string
		outcome counts
	}{
		"alone":    {lines("id,total", "1,1"), counts{Written: 1}},
		"screened": {lines("id,total", "2,-1", "3,-1", "1,1"), counts{Written: 1, Rejected: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			eachServer(t, func(t *testing.T, first *rig) {
				for n, struck := 1, true; struck; n++ {
					t.Run(fmt.Sprint(n), func(t *testing.T) {
						r := newRig(t, first.db.Kind)
						r.exec("CREATE TABLE t (id bigint PRIMARY KEY, total bigint CHECK (total >= 0))")
						struck = false
						arrived := r.addBeforeRequest(n)
						r.loadFile("t.csv", c.file, op("upsert", "--add", "total")...).finishes(c.outcome)
						if struck = arrived(); struck {
							r.wantRows("SELECT * FROM t", "1|101")
						} else if n == 1 {
							t.Error("the other writer never came")
						}
					})
				}
			})
		})
	}
}

// addBeforeRequest adds 100 to the row 1 before the n-th request from the first look for rows, and returns what tells whether it has.
func (r *rig) addBeforeRequest(n int) (arrived func() bool) {
	add := map[string]string{
		"postgres": "INSERT INTO t VALUES (1, 100) ON CONFLICT (id) DO UPDATE SET total = t.total + 100",
		"mysql":    "INSERT INTO t VALUES (1, 100) ON DUPLICATE KEY UPDATE total = total + 100",
	}[r.db.Kind]
	var requests atomic.Int64
	var err error
	added := make(chan struct{})
	judge := func(m testproxy.Message) testproxy.Verdict {
		if m.Request && (requests.Load() > 0 && m.Leads || requests.Load() == 0 && looksAtT.Match(m.Bytes)) && requests.Add(1) == int64(n) {
			go func() { _, err = r.db.SQL.Exec(add); close(added) }()
			select {
			case <-added:
			case <-time.After(50 * time.Millisecond): // it waits for the load's own row
			}
		}
		return testproxy.Pass
	}
	r.editURL(func(u *url.URL) { testproxy.Interpose(r.t, r.db.Kind, u, func() testproxy.Judge { return judge }) })
	return func() bool {
		if requests.Load() < int64(n) {
			return false
		}
		<-added
		must(r.t, err)
		return true
	}
}

var looksAtT = regexp.MustCompile(`UPDATE \S*"t"|JOIN \S*\x60t\x60`)
