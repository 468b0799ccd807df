package main

import (
	"context"
	"errors"
	"log"
	"os/exec"
	"runtime"
	"slices"
	"syscall"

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
	if _, err := exec.LookPath(*j.tool.program); err != nil {
		return err
	}
	s, release, err := j.work.prepare(ctx, scratch)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, release()) }()

	if j.traffic != nil {
		perSecond, megabytes, err := j.traffic(ctx, s)
		j.seconds, j.megabytes = append(j.seconds, float64(j.work.input.size)/perSecond), append(j.megabytes, megabytes)
		return err
	}
	cmd, _, took, err := j.tool.run(ctx, s)
	if err != nil {
		return err
	}
	j.seconds, j.megabytes = append(j.seconds, took.Seconds()), append(j.megabytes, peakMegabytes(cmd))
	return j.work.outcome().verify(s.db, j.tool.program == binary)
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
