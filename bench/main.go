// Bench times whole rowdock processes against other loaders, checks what each
// of them wrote, and prints the figures beside their targets as Markdown.
//
//	scripts/with-servers --durable go run ./bench -only 'primary key'
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
)

var (
	only    = flag.String("only", "", "measure only the targets whose names match this `regexp`")
	rows    = flag.Int("rows", 1_000_000, "records in the standard file; other files are sized from it")
	runs    = flag.Int("runs", 5, "runs of each job, of which the median counts")
	dataDir = flag.String("data", "", "keep generated files in this `directory`, and reuse those that are there")
	binary  = flag.String("rowdock", "", "`path` of the binary to measure (default: build it)")
	list    = flag.Bool("list", false, "print the targets' names and measure nothing")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	if *rows < 100 || *runs < 1 {
		return errors.New("-rows must be at least 100, and -runs at least 1")
	}
	targets, err := chooseTargets()
	if err != nil {
		return err
	}
	if *list {
		for _, t := range targets {
			fmt.Println(t.name)
		}
		return nil
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "rowdock-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if *dataDir == "" {
		*dataDir = scratch
	}
	if *binary == "" {
		*binary = filepath.Join(scratch, "rowdock")
		if err := build(ctx, *binary); err != nil {
			return err
		}
	}

	defer dropLargeTables()
	jobs := jobsOf(targets)
	// Each round runs every job, so that a slow spell of the machine hits all tools alike.
	for round := 1; round <= *runs && ctx.Err() == nil; round++ {
		log.Printf("round %d of %d", round, *runs)
		for _, j := range jobs {
			j.measure(ctx, scratch)
		}
	}
	fmt.Print(report(targets, jobs))
	if slices.ContainsFunc(jobs, (*job).failed) {
		return errors.New("some jobs failed")
	}
	return nil
}

func chooseTargets() ([]target, error) {
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	targets := slices.DeleteFunc(allTargets(*rows), func(t target) bool { return !pattern.MatchString(t.name) })
	if len(targets) == 0 {
		return nil, fmt.Errorf("no target matches %q; see -list", *only)
	}
	return targets, nil
}

// jobsOf returns the jobs that the targets need, each once.
func jobsOf(targets []target) (jobs []*job) {
	for _, t := range targets {
		for _, j := range t.jobs {
			if !slices.Contains(jobs, j) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func build(ctx context.Context, path string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/rowdock/rowdock/cmd/rowdock")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build rowdock: %w\n%s", err, out)
	}
	return nil
}
