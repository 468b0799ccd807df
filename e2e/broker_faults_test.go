package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"
)

var (
	brokerMessages  = flag.Int("broker.messages", 3000, "messages for each broker in the fault test; it has a fault for every 5,000, and at least five")
	restartDatabase = flag.String("broker.restart-database", "", "a `command` that restarts the database in the fault test (default: only cut its connections); give -parallel 1")
)

func TestBrokerFaults(t *testing.T) {
	eachBus(t, allBuses, func(t *testing.T, r *rig, b bus) {
		database := &cable{}
		if r.db.Kind != "sqlite" {
			database = r.plug()
		}
		r.write("rowdock.yaml", subscription(b, "batch_size: 50"))
		random := rand.New(rand.NewPCG(7, 7))
		start := func(i int) *server { return r.serve("", "--state", fmt.Sprint("state", i)) }
		instances := []*server{start(0), start(1)}
		defer func() {
			if t.Failed() {
				t.Log(r.rows("SELECT part, position, version FROM rowdock_positions"), instances[0].stderr.String(), instances[1].stderr.String())
			}
		}()
		kill := func() {
			for _, i := range random.Perm(2) { // only one of them may be at work
				instances[i].signal(os.Kill)
				instances[i] = start(i)
				time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
			}
		}
		faults := []func(){kill, b.restart, func() {
			paused := instances[random.IntN(2)]
			if instances[0].stat("sources.s.standby") == "true" {
				paused = instances[1]
			} else if instances[1].stat("sources.s.standby") == "true" {
				paused = instances[0]
			}
			must(t, paused.cmd.Process.Signal(syscall.SIGSTOP))
			time.Sleep(1600 * time.Millisecond) // beyond takeover_after
			must(t, paused.cmd.Process.Signal(syscall.SIGCONT))
		}, func() {
			database.pull(true)
			shell(t, *restartDatabase)
			r.db.SQL.SetMaxIdleConns(0)
			instances[0].awaitStat("database.up", fmt.Sprint(r.db.Kind == "sqlite"))
			database.pull(false)
		}, kill}

		done := func() int { return the(strconv.Atoi(r.rows("SELECT count(*) FROM t")[0]))(t) }
		var good, bad []string
		rounds := max(len(faults), *brokerMessages/5000)
		for round := range rounds {
			var all []letter
			for n := round * *brokerMessages / rounds; n < (round+1)**brokerMessages/rounds; n++ {
				body := fmt.Sprintf(`{"n":%d}`, n)
				if n%100 == 99 {
					body = fmt.Sprintf([]string{`{"n":-%d}`, `{"n":"x%d"}`, `{"n":%d`}[n/100%3], n)
					bad = append(bad, body)
				} else {
					good = append(good, fmt.Sprint(n))
				}
				all = append(all, letter{body: body, partition: int32(n)})
			}
			// Each fault strikes while a backlog is being written.
			for _, s := range instances {
				s.setMode("s", "CLOSED_DEFER")
			}
			b.send(all...)
			before := done()
			instances[0].setMode("s", "OPEN")
			instances[1].setMode("s", "OPEN")
			await(t, "a commit", func() bool { return done() > before })
			faults[round%len(faults)]()
		}

		if topic, ok := b.(*kafkaBus); ok && topic.fake != nil {
			await(t, "all partitions", func() bool {
				if topic.haunted(len(instances)) { // a reload starts a rebalance, which drops the dead
					must(t, instances[0].cmd.Process.Signal(syscall.SIGHUP))
				}
				time.Sleep(200 * time.Millisecond)
				return done()+len(r.rejects()) >= *brokerMessages
			})
		}
		instances[0].awaitCounts(len(good), len(bad))
		for _, s := range instances {
			await(t, "an end", func() bool { return s.stat("sources.s.lag") == "0" || s.stat("sources.s.standby") == "true" })
		}
		r.wantRows("SELECT n FROM t ORDER BY n", good...)
		rejected := map[string]int{}
		for _, one := range r.rejects() {
			rejected[one.raw]++
		}
		for _, body := range bad {
			if rejected[body] != 1 || len(rejected) != len(bad) {
				t.Fatalf("%s is a reject %d times, and %d bodies are", body, rejected[body], len(rejected))
			}
		}
	})
}
