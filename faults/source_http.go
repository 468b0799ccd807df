package main

import (
	"errors"
	"slices"
	"time"
)

// httpSource has two senders with keys, and one without, whose records go to a table of their own.
func httpSource(t *trial) source {
	var keyless []record
	return source{
		served: true, spell: record.json,
		deliver: func(l lot) {
			for half := range slices.Chunk(l, len(l)/2) {
				t.job(func() { t.post(half, false) })
			}
			from := len(keyless)
			for i := range batchSize {
				keyless = append(keyless, record{n: from + i, flaw: l[i].flaw})
			}
			t.job(func() { t.postWithoutKeys(keyless[from:]) })
		},
		check: func() error { return t.side().check(t.db.SQL, keyless, record.json) },
	}
}

// postWithoutKeys sends a request again only if Rowdock says that nothing of it was written.
func (t *trial) postWithoutKeys(l lot) {
	for request := range slices.Chunk(l, requestSize) {
		t.insist(func(try int) error {
			_, err := t.instances[try%len(t.instances)].client().post(takeoverPatience, "s", t.side(), request, "")
			if err == nil || errors.Is(err, errDeclined) {
				return err
			}
			for i := range request {
				request[i].unsure = true
			}
			return nil
		})
	}
}

func deferredSource(t *trial) source {
	setMode := func(i *instance, mode string) {
		t.insist(func(int) error { return i.client().setMode(senderPatience, "s", mode) })
	}
	return source{
		served: true, spell: record.json,
		stage: func(l lot) {
			for _, i := range t.instances {
				setMode(i, "CLOSED_DEFER")
			}
			t.post(l, true)
		},
		deliver: func(lot) { t.onEach(func(i *instance) { setMode(i, "OPEN") }) },
		drained: func() bool {
			return !slices.ContainsFunc(t.instances, func(i *instance) bool {
				s, err := i.client().standing("s")
				return err != nil || s.Queued > 0
			})
		},
	}
}

// senderPatience is how long a sender waits for an answer before it sends again. It is short, so that a repeat meets a first that is stalled.
const senderPatience = queryTimeout * 2 / 3

// post sends a lot in several requests, as a good sender does: each under its key, to one instance after another, until it is answered.
func (t *trial) post(l lot, deferred bool) {
	for request := range slices.Chunk(l, requestSize) {
		t.insist(func(try int) error {
			i := t.instances[(request[0].n/requestSize+try)%len(t.instances)]
			got, err := i.client().post(senderPatience*time.Duration(1+try/4), "s", t.target, request, request.name())
			if err == nil && got.Deferred != deferred {
				t.Fatalf("%s was answered %+v", request.name(), got)
			}
			return err
		})
	}
}

// insist tries until there is no error.
func (t *trial) insist(do func(try int) error) {
	try, last := 0, ""
	if !t.within(takeoverPatience, func() bool {
		err := do(try)
		if try++; err != nil && err.Error() != last {
			last = err.Error()
			t.log.Print("sender: ", last)
			t.gate.hear([]byte(last))
		}
		return err == nil
	}) {
		t.hung("an answer")
	}
}
