package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rowdock/rowdock/internal/store"
)

// Retry is how long to outwait an outage. The zero Retry leaves that to the caller.
type Retry struct {
	For    time.Duration
	Notify func(err error, wait time.Duration) // optional
}

// Do calls try until it no longer fails with a transient error.
func (r Retry) Do(ctx context.Context, try func() error) error {
	waits := backoff.ExponentialBackOff{
		InitialInterval: 20 * time.Millisecond, MaxInterval: 5 * time.Second, Multiplier: 2, RandomizationFactor: 0.5,
	}
	var first time.Time
	for {
		err := try()
		if !store.IsTransient(err) || r.For == 0 || ctx.Err() != nil {
			return err
		}
		if first.IsZero() {
			first = time.Now()
		}
		if time.Since(first) >= r.For {
			return fmt.Errorf("%v (still so after %s; --retry-for sets how long to try)", err, r.For) //nolint:errorlint // no longer transient
		}
		wait := waits.NextBackOff()
		if r.Notify != nil {
			r.Notify(err, wait)
		}
		if err := await(ctx, time.After(wait)); err != nil {
			return err
		}
	}
}

func await[T any](ctx context.Context, event <-chan T) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
