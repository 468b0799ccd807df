package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/rowdock/rowdock/internal/testdb"
)

// A job is one tool doing one work, with its measurements so far.
type job struct {
	work *work
	tool tool
	// traffic, if set, runs the job and checks it, in place of one run of the tool.
	traffic func(context.Context, setting) (perSecond, megabytes float64, err error)

	seconds   []float64
	megabytes []float64
	err       error // why it is not run again
}

func (w *work) by(t tool) *job { return &job{work: w, tool: t} }

// absent reports whether the job lacks its program or its server, which is no failure.
func (j *job) absent() bool {
	return errors.Is(j.err, exec.ErrNotFound) || errors.Is(j.err, testdb.ErrNoServer)
}

func (j *job) failed() bool { return j.err != nil && !j.absent() }

// measure runs the job once more, on a fresh database.
func (j *job) measure(ctx context.Context, scratch string) {
	if j.err != nil {
		return
	}
	if j.err = j.run(ctx, scratch); j.err != nil {
		log.Printf("  %s; %s: %v", j.work.name, j.tool.name, j.err)
		return
	}
	log.Printf("  %s; %s: %.3f s", j.work.name, j.tool.name, j.seconds[len(j.seconds)-1])
}

func (j *job) run(ctx context.Context, scratch string) (err error) {
	program, err := exec.LookPath(*j.tool.program)
	if err != nil {
		return err
	}
	db, err := testdb.Create(j.work.store)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	file, err := j.work.input.file()
	if err != nil {
		return err
	}
	if err := j.work.prepare(ctx, db); err != nil {
		return err
	}
	if j.traffic != nil {
		perSecond, megabytes, err := j.traffic(ctx, setting{db, file, scratch})
		j.seconds, j.megabytes = append(j.seconds, float64(j.work.input.size)/perSecond), append(j.megabytes, megabytes)
		return err
	}
	args, err := j.tool.args(setting{db, file, scratch})
	if err != nil {
		return err
	}
	if err := j.time(exec.CommandContext(ctx, program, args...)); err != nil {
		return err
	}
	want := j.work.outcome()
	for _, c := range want.tables {
		err = errors.Join(err, c.run(db))
	}
	if j.tool.program == binary {
		err = errors.Join(err, want.rejects.run(db))
	}
	return err
}

func (j *job) time(cmd *exec.Cmd) error {
	start := time.Now()
	out, err := cmd.CombinedOutput()
	elapsed := time.Since(start)

	const finishedWithRejects = 3
	if err != nil && cmd.ProcessState.ExitCode() != finishedWithRejects {
		return fmt.Errorf("%w: %s", err, out[max(0, len(out)-1000):])
	}
	j.seconds = append(j.seconds, elapsed.Seconds())
	j.megabytes = append(j.megabytes, peakMegabytes(cmd))
	return nil
}

// peakMegabytes is the process's largest resident set. Linux starts the count
// at our own, which is why the benchmark keeps no rows in memory.
func peakMegabytes(cmd *exec.Cmd) float64 {
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return peak / 1e6
}

func (j *job) medianSeconds() float64 {
	sorted := slices.Sorted(slices.Values(j.seconds))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func (j *job) peak() float64 { return slices.Max(j.megabytes) }

// rowsPerSecond counts the rows of child tables too.
func (j *job) rowsPerSecond() float64 {
	return float64(j.work.input.size*(1+j.work.input.layout.children)) / j.medianSeconds()
}
