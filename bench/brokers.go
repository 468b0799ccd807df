package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A backlog is a fresh stream, topic or queue.
type backlog struct {
	source string // what a configuration says of it
	send   func(bodies [][]byte) error
	drain  func(n int) error // as a consumer that does nothing else
	close  func()
}

type broker func(ctx context.Context, scratch string) (backlog, error)

func (w *work) byBroker(name string, open broker, measure func(context.Context, setting, *work, backlog) (float64, float64, error)) *job {
	j := w.by(tool{name: name, program: binary})
	j.traffic = func(ctx context.Context, s setting) (perSecond, megabytes float64, err error) {
		b, err := open(ctx, s.scratch)
		if err != nil {
			return 0, 0, err
		}
		defer b.close()
		return measure(ctx, s, w, b)
	}
	return j
}

func brokerTargets(n int) []target {
	job := func(name, by string, in input, open broker, measure func(context.Context, setting, *work, backlog) (float64, float64, error)) *job {
		return into(name, "postgres", in.as(jsonLayout), primaryKey, qtyCheck).byBroker(by, open, measure)
	}
	file := into("the messages as a JSON Lines file", "postgres", inserts(mixed, n).as(jsonLayout), primaryKey, qtyCheck).by(rowdock())
	var targets []target
	for _, b := range []struct {
		name, against string
		open          broker
		size          int
		must, aim     float64
	}{
		{"JetStream", "a consumer that only reads", jetStream, n, 0.31, 0.46},
		{"Kafka", "our JSON Lines file", kafka, n, 0.6, 0},
		{"RabbitMQ", "a consumer that only acknowledges", rabbitMQ, n / 5, 0.7, 0},
	} {
		in := inserts(mixed, b.size)
		clean, base := job(b.name, "rowdock serve", in, b.open, subscribed), file
		bad := job(b.name+", 1% bad", "rowdock serve", in.withFaults("1% bad", 1, wrongType, duplicateKey, failsCheck), b.open, subscribed)
		if b.name != "Kafka" {
			base = job(b.name, b.against, in, b.open, drained)
		}
		targets = append(targets,
			faster("broker "+b.name+": against "+b.against, b.must, clean, base).aiming(b.aim),
			faster("broker "+b.name+", 1% bad: against ours clean", 0.6, bad, clean),
			quick("broker "+b.name+", quiet: a lone message", 50, job(b.name+", a lone message", "rowdock serve", inserts(mixed, 1), b.open, loneMessages)))
	}
	return targets
}

// fill sends each line of the file as a message.
func (b backlog) fill(s setting) (n int, err error) {
	lines, err := os.ReadFile(s.file)
	if err != nil {
		return 0, err
	}
	bodies := bytes.Split(bytes.TrimSpace(lines), []byte("\n"))
	for some := range slices.Chunk(bodies, min(2000, 1+(4<<20)/len(bodies[0]))) {
		if err := b.send(some); err != nil {
			return 0, err
		}
	}
	return len(bodies), nil
}

func drained(_ context.Context, s setting, _ *work, b backlog) (perSecond, megabytes float64, err error) {
	n, err := b.fill(s)
	if err != nil {
		return 0, 0, err
	}
	start := time.Now()
	err = b.drain(n)
	return float64(n) / time.Since(start).Seconds(), 0, err
}

// subscriber runs a server whose source is closed until measure opens it. Its
// memory is that at the end, since its peak would start from that of our own brokers.
func (b backlog) subscriber(ctx context.Context, s setting, measure func(*instance) (float64, error)) (perSecond, megabytes float64, err error) {
	config, err := s.write("subscriber.yaml", s.documents+"default_mode: CLOSED_DEFER\nsources:\n  s: {document: orders, "+b.source+"}\n")
	if err != nil {
		return 0, 0, err
	}
	perSecond, _, err = withInstance(ctx, s, func(ctx context.Context, i *instance) (float64, error) {
		perSecond, err := measure(i)
		metrics, _ := i.call(ctx, "GET", "/metrics", nil)
		_, resident, _ := strings.Cut(metrics, "\nprocess_resident_memory_bytes ")
		resident, _, _ = strings.Cut(resident, "\n")
		size, _ := strconv.ParseFloat(resident, 64) // not every system tells
		megabytes = size / 1e6
		return perSecond, err
	}, "--config", config)
	return perSecond, megabytes, err
}

// awaitMessages waits until the instance has committed n messages.
func (i *instance) awaitMessages(ctx context.Context, n int, every time.Duration) error {
	for ; ; time.Sleep(every) {
		var stats struct {
			Sources map[string]struct {
				Messages  int
				LastError struct{ Error string } `json:"last_error"`
			}
		}
		answer, err := i.call(ctx, "GET", "/v1/stats", nil)
		if err == nil {
			err = json.Unmarshal([]byte(answer), &stats)
		}
		if s := stats.Sources["s"]; s.LastError.Error != "" {
			return errors.New(s.LastError.Error)
		} else if err != nil || s.Messages >= n {
			return err
		}
	}
}

// subscribed times a backlog, from the opening of the source to the last commit.
func subscribed(ctx context.Context, s setting, w *work, b backlog) (perSecond, megabytes float64, err error) {
	n, err := b.fill(s)
	if err != nil {
		return 0, 0, err
	}
	perSecond, megabytes, err = b.subscriber(ctx, s, func(i *instance) (float64, error) {
		start := time.Now()
		err := errors.Join(i.setMode(ctx, "OPEN"), i.awaitMessages(ctx, n, 10*time.Millisecond))
		return float64(n) / time.Since(start).Seconds(), err
	})
	return perSecond, megabytes, errors.Join(err, w.outcome().verify(s.db, true))
}

// loneMessages gives the longest time from sending a message to its commit, as a rate.
func loneMessages(ctx context.Context, s setting, w *work, b backlog) (perSecond, megabytes float64, err error) {
	const count = 30
	return b.subscriber(ctx, s, func(i *instance) (float64, error) {
		var longest time.Duration
		err := i.setMode(ctx, "OPEN")
		for id := 1; id <= count && err == nil; id++ {
			time.Sleep(37 * time.Millisecond)
			start := time.Now()
			err = errors.Join(b.send([][]byte{[]byte(jsonLine(w.input, record{id: id, version: stored}))}), i.awaitMessages(ctx, id, time.Millisecond))
			if id > 1 { // the first waits for the subscription
				longest = max(longest, time.Since(start))
			}
		}
		if err != nil {
			return 0, fmt.Errorf("a lone message: %w", err)
		}
		return 1 / longest.Seconds(), check{"SELECT count(*) FROM orders", []int64{count}}.run(s.db)
	})
}
