package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/testdb"
)

// A campaign runs trials side by side.
type campaign struct {
	options
	short    bool
	parallel uint

	tally
	failed  int
	skipped map[string]int // by the reason
}

func (c *campaign) run(ctx context.Context) error {
	plans := fullPlans(c.seed)
	if c.short {
		plans = shortPlans(c.seed)
	}
	if plans = slices.DeleteFunc(plans, func(p plan) bool { return !c.only.MatchString(p.name()) }); len(plans) == 0 {
		return fmt.Errorf("no trial matches %q; their names are like kafka/mysql/add/steps", c.only)
	}
	c.skipped = map[string]int{}
	began, pace := time.Now(), &throttle{most: max(1, int64(c.parallel))}

	// Trials that crash a server take turns with it, beside the others.
	var running sync.WaitGroup
	byServer := map[string][]plan{}
	for _, p := range plans {
		byServer[p.crashes] = append(byServer[p.crashes], p)
	}
	for kind, plans := range byServer {
		if kind != "" {
			running.Go(func() { c.runWithServer(ctx, kind, plans) })
		}
	}
	for _, p := range byServer[""] {
		done := pace.admit(ctx)
		running.Go(func() { c.try(ctx, p, nil); done() })
	}
	if running.Wait(); ctx.Err() != nil {
		fmt.Fprintln(c.out, "Interrupted; the logs of the trials under way are in", c.dir)
	}
	return errors.Join(ctx.Err(), c.report(len(plans), time.Since(began)))
}

func (c *campaign) runWithServer(ctx context.Context, kind string, plans []plan) {
	server, err := testdb.StartServer(kind)
	if err != nil {
		c.note(ctx, plans[0], err)
		return
	}
	for _, p := range plans {
		c.note(ctx, p, server.Launch()) // a trial that failed may have left it down
		c.try(ctx, p, server)
	}
	c.note(ctx, plans[0], server.Close())
}

func (c *campaign) folderOf(p plan) string {
	return filepath.Join(c.dir, strings.ReplaceAll(p.name(), "/", "-"))
}

func (c *campaign) try(ctx context.Context, p plan, server *testdb.Server) {
	if ctx.Err() == nil {
		c.note(ctx, p, inScope(ctx, c.folderOf(p), func(s *scope) {
			(&trial{scope: s, plan: p, tally: &c.tally, program: c.program, server: server, seed: c.seed}).run()
		}))
	}
}

func (c *campaign) note(ctx context.Context, p plan, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, skipped := errors.AsType[skip](err); skipped {
		c.skipped[err.Error()]++
	} else if err != nil && ctx.Err() == nil {
		c.failed++
		fmt.Fprintf(c.out, "FAILED %s: %v\n  log:   %s/log\n  again: scripts/with-servers go run ./faults -seed %d%s -only '^%[1]s$'\n",
			p.name(), err, c.folderOf(p), c.seed, map[bool]string{true: " -short"}[c.short])
	}
}

func (c *campaign) report(trials int, took time.Duration) error {
	table, total := c.markdown()
	fmt.Fprintf(c.out, "\n%s\nSeed %d: %d faults struck in %d trials, of which %d failed; %d records were checked; %s.\n",
		table, c.seed, total, trials, c.failed, c.records, took.Round(time.Second))
	for _, miss := range c.missed {
		fmt.Fprintf(c.out, "Missed %d times, and not counted: %s\n", tries, miss)
	}
	for reason, n := range c.skipped {
		fmt.Fprintf(c.out, "SKIPPED %d trials: %s\n", n, reason)
	}
	if c.failed > 0 {
		return fmt.Errorf("%d trials failed", c.failed)
	} else if never := c.neverStruck(); never != nil {
		return fmt.Errorf("these faults never struck: %s", strings.Join(never, ", "))
	} else if total == 0 {
		return errors.New("no fault struck")
	}
	return nil
}
