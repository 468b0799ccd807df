package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/rowdock/rowdock/internal/testbed"
)

// A scope is to a trial or a soak what a *testing.T is to a test, except that any of its goroutines may end it.
type scope struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	dir     string
	log     *log.Logger
	running sync.WaitGroup

	mu       sync.Mutex
	cleanups []func()
}

// A skip is the error of what cannot be tried on this machine.
type skip struct{ error }

var errFinished = errors.New("finished")

// inScope runs body in a new folder, which it leaves behind, with a log, only if body fails or is interrupted.
func inScope(ctx context.Context, dir string, body func(*scope)) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return err
	}
	defer file.Close()
	s := &scope{dir: dir, log: log.New(file, "", log.Lmicroseconds|log.LUTC)}
	s.ctx, s.end = context.WithCancelCause(ctx)
	s.Go(func() { body(s); s.end(errFinished) })
	s.running.Wait()
	for _, cleanup := range slices.Backward(s.cleanups) {
		s.Go(cleanup)
		s.running.Wait()
	}
	err = context.Cause(s.ctx)
	if errors.Is(err, errFinished) {
		return os.RemoveAll(dir)
	} else if _, skipped := errors.AsType[skip](err); skipped {
		_ = os.RemoveAll(dir) // there is nothing to learn from it
	}
	return err
}

// Go runs f beside the rest. It has to end when the scope does.
func (s *scope) Go(f func()) { s.running.Go(f) }

func (s *scope) Helper() {}

func (s *scope) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

func (s *scope) Errorf(format string, args ...any) {
	s.log.Printf("FAILED: "+format, args...)
	s.end(fmt.Errorf(format, args...))
}

func (s *scope) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

func (s *scope) Skipf(format string, args ...any) {
	s.end(skip{fmt.Errorf(format, args...)})
	runtime.Goexit()
}

func (s *scope) must(err error) { testbed.Must(s, err) }

func (s *scope) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scope) write(name, content string) {
	s.must(os.WriteFile(s.path(name), []byte(content), 0o600))
}

// receive waits for a channel. If the scope ends first, so does the goroutine.
func receive[V any](s *scope, c <-chan V) (value V) {
	select {
	case value = <-c:
	case <-s.ctx.Done():
		runtime.Goexit()
	}
	return value
}

func (s *scope) sleep(d time.Duration) { receive(s, time.After(d)) }

// within reports whether something happens in a time. It looks ever more seldom, since many trials wait at once.
func (s *scope) within(limit time.Duration, happened func() bool) bool {
	for began := time.Now(); !happened(); s.sleep(min(15*time.Millisecond+time.Since(began)/4, 400*time.Millisecond)) {
		if time.Since(began) > limit {
			return false
		}
	}
	return true
}
