// Faults runs the built rowdock through faults on every source and store, and checks its work with plain SQL.
//
//	scripts/with-servers go run ./faults -only kafka/mysql
//	scripts/with-servers go run ./faults soak -for 20m
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/go-sql-driver/mysql"

	"github.com/rowdock/rowdock/internal/testbed"
)

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Stdout, os.Args[1:])
	if stop(); err != nil {
		log.Fatal("faults: ", err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) error {
	flags := flag.NewFlagSet("faults [soak]", flag.ExitOnError)
	seed := flags.Uint64("seed", 1, "decides the records, and which faults strike where")
	program := flags.String("rowdock", "", "`path` of the binary to try (default: build it)")
	c := &campaign{out: out, only: regexp.MustCompile("")}
	flags.BoolVar(&c.short, "short", false, "give each cell only a few faults, as the tests do")
	flags.TextVar(c.only, "only", c.only, "run only the trials whose names, such as kafka/mysql/add/steps, match this `regexp`")
	flags.IntVar(&c.parallel, "parallel", 32, "trials at a time; a busy one counts as three")
	if _ = flags.Parse(args); flags.NArg() > 0 || c.parallel < 1 { // it exits on an error
		return errors.New("wrong arguments; see -help")
	}

	dir, err := os.MkdirTemp("", "rowdock-faults-")
	if err != nil {
		return err
	}
	defer os.Remove(dir) // unless it has a failure's log
	if *program == "" {
		*program = filepath.Join(dir, "rowdock")
		defer os.Remove(*program)
		err = testbed.Build(ctx, *program)
	} else {
		*program, err = filepath.Abs(*program)
	}
	if err = errors.Join(err, mysql.SetLogger(&mysql.NopLogger{})); err != nil { // it would log each connection that a crash ends
		return err
	}
	c.seed, c.program, c.dir = *seed, *program, dir
	return c.run(ctx)
}
