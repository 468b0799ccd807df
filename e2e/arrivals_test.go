package e2e

import (
	"bytes"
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

// Keys that lie close together are found by their places, and another writer moves and removes rows just after that.
func TestRowsThatMoveOnceTheyHaveBeenLocated(t *testing.T) {
	for operation, want := range map[string]string{"update": "1501|1600", "upsert": "3002|3101", "delete": "1|0"} {
		t.Run(operation, func(t *testing.T) {
			r := newRig(t, "postgres")
			r.exec(`CREATE TABLE t (id bigint PRIMARY KEY, total bigint);
				INSERT INTO t SELECT n, 0 FROM generate_series(1, 3001, 2) n; INSERT INTO t VALUES (-9223372036854775808, 0)`)
			var moved atomic.Bool
			r.editURL(func(u *url.URL) {
				testproxy.Interpose(t, "postgres", u, func() testproxy.Judge {
					return func(m testproxy.Message) testproxy.Verdict {
						if m.Request && bytes.Contains(m.Bytes, []byte("t.ctid = ")) && !moved.Swap(true) {
							r.exec("UPDATE t SET total = 100 WHERE id = 7; DELETE FROM t WHERE id = 9")
						}
						return testproxy.Pass
					}
				})
			})
			args := op(operation, "--max-rejects", "unlimited", "--batch-size", "5000")
			if operation != "delete" {
				args = append(args, "--add", "total")
			}
			r.loadFile("t.csv", "id,total\n-9223372036854775808,1\n"+numbered(1, 3000, "#,1\n"), args...).exits(0)
			if r.wantRows("SELECT count(*), sum(total) FROM t", want); !moved.Load() {
				t.Error("no row was found by its place")
			}
		})
	}
}
