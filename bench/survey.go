package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

// The survey times each scenario on each store, by each way in, against the database's own client.

const byFile, byHTTP, byBroker = "file", "HTTP", "broker"

var (
	stores     = []string{"postgres", "mysql", "sqlite"}
	storeNames = map[string]string{"postgres": "PostgreSQL", "mysql": "MariaDB", "sqlite": "SQLite"}
	ways       = []string{byFile, byHTTP, byBroker}
)

// A place is a cell of the survey's table.
type place struct{ scenario, store, way string }

// A scenario is a work that any store can be given. Only its name and input are needed.
type scenario struct {
	name  string
	input input
	work  func(name, store string, in input) *work // default: into a table with a primary key
	ways  []string                                 // default: all

	command func(*work) *job // default: rowdock load
	native  func(*work) *job // default: the bulk path
	broker  broker           // default: JetStream
}

func keyedWork(name, store string, in input) *work {
	return into(name, store, in, primaryKey, qtyCheck)
}

// changing is keyedWork with a change.
func changing(change func(*work)) func(name, store string, in input) *work {
	return func(name, store string, in input) *work {
		w := keyedWork(name, store, in)
		change(w)
		return w
	}
}

func loading(options ...string) func(*work) *job {
	return func(w *work) *job { return w.by(rowdock(options...)) }
}

// on returns the scenario's work for a store. The ledger is there already, as it is for all loads but the first.
func (s scenario) on(store string, in input) *work {
	if s.work == nil {
		s.work = keyedWork
	}
	w := s.work(s.name+", "+storeNames[store], store, in)
	w.first = slices.Insert(w.first, 0, command("init"))
	return w
}

func (s scenario) ours(store, way string) *job {
	switch {
	case way == byHTTP:
		return posted(s.on(store, s.input))
	case way == byBroker:
		in, open := s.input, s.broker
		if in.layout.children == 0 {
			in.layout = jsonLayout
		}
		if open == nil {
			open = jetStream
		}
		return s.on(store, in).byBroker("rowdock serve, from a broker", open, subscribed)
	case s.command != nil:
		return s.command(s.on(store, s.input))
	}
	return s.on(store, s.input).by(rowdock())
}

func (s scenario) limit(store string) *job {
	if s.native != nil {
		return s.native(s.on(store, s.input))
	}
	return s.on(store, s.input.as(clients[store].layout)).by(clients[store].copying())
}

func surveyTargets(n int) (targets []target) {
	for _, s := range scenarios(n) {
		for _, store := range stores {
			limit := s.limit(store)
			for _, way := range ways {
				if s.ways != nil && !slices.Contains(s.ways, way) || limit.work.delay > 0 && store == "sqlite" {
					continue
				}
				ours := s.ours(store, way)
				targets = append(targets, target{
					name: fmt.Sprintf("survey %s: %s, %s", s.name, storeNames[store], way), place: &place{s.name, store, way},
					jobs: []*job{ours, limit}, figure: func() float64 { return ours.medianSeconds() / limit.medianSeconds() },
				})
			}
		}
	}
	return targets
}

// posted sends each file as a request, one after another.
func posted(w *work) *job {
	j := w.by(tool{name: "rowdock serve, over HTTP", program: binary})
	j.traffic = func(ctx context.Context, s setting) (perSecond, megabytes float64, err error) {
		files, err := s.files()
		if err != nil {
			return 0, 0, err
		}
		config, err := s.write("server.yaml", s.documents)
		if err != nil {
			return 0, 0, err
		}
		perSecond, megabytes, err = withInstance(ctx, s, func(ctx context.Context, i *instance) (float64, error) {
			start := time.Now()
			for _, file := range files {
				body, err := os.Open(file)
				if err != nil {
					return 0, err
				}
				if _, err := i.call(ctx, "POST", "/v1/documents/orders", body); err != nil {
					return 0, err
				}
			}
			return float64(w.input.size) / time.Since(start).Seconds(), nil
		}, "--config", config)
		return perSecond, megabytes, errors.Join(err, w.outcome().verify(s.db, true))
	}
	return j
}

// printing is a job that must print a header, and a line for each record.
func (w *work) printing(t tool) *job {
	j := w.by(t)
	j.traffic = func(ctx context.Context, s setting) (perSecond, megabytes float64, err error) {
		cmd, out, took, err := t.run(ctx, s)
		if err != nil {
			return 0, 0, err
		}
		if lines := bytes.Count(out, []byte("\n")); lines != 1+w.input.size {
			err = fmt.Errorf("wrong result: %d lines for %d records", lines, w.input.size)
		}
		return float64(w.input.size) / took.Seconds(), peakMegabytes(cmd), err
	}
	return j
}
