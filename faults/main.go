// Faults runs the built rowdock through faults on every source and store, and checks its work with plain SQL.
//
//	scripts/with-servers go run ./faults -only kafka/mysql
//	scripts/with-servers go run ./faults soak -for 20m
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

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

// options are what the campaign and the soak have in common.
type options struct {
	seed    uint64
	only    *regexp.Regexp
	program string
	dir     string // for the logs
	out     io.Writer
}

func run(ctx context.Context, out io.Writer, args []string) (err error) {
	c := &campaign{options: options{out: out, only: regexp.MustCompile("")}}
	flags := flag.NewFlagSet("faults [soak]", flag.ExitOnError)
	flags.Uint64Var(&c.seed, "seed", 1, "decides the records, and which faults strike where")
	flags.StringVar(&c.program, "rowdock", "", "`path` of the binary to try (default: build it)")
	flags.TextVar(c.only, "only", c.only, "run only the trials whose names, such as kafka/mysql/add/steps, match this `regexp`; of a soak, the stores")
	do := c.run
	if len(args) > 0 && args[0] == "soak" {
		length := flags.Duration("for", 20*time.Minute, "how long the load lasts")
		args, do = args[1:], func(ctx context.Context) error { return soakAll(ctx, c.options, *length) }
	} else {
		flags.BoolVar(&c.short, "short", false, "give each cell only a few faults, as the tests do")
		flags.UintVar(&c.parallel, "parallel", 48, "the most trials at a time; fewer run while the processors are busy")
	}
	if _ = flags.Parse(args); flags.NArg() > 0 { // it exits on an error
		return fmt.Errorf("%q is no flag; see -help", flags.Arg(0))
	}

	if c.dir, err = os.MkdirTemp("", "rowdock-faults-"); err != nil {
		return err
	}
	defer os.Remove(c.dir) // unless it has a failure's log
	if c.program == "" {
		c.program = filepath.Join(c.dir, "rowdock")
		defer os.Remove(c.program)
		err = testbed.Build(ctx, c.program)
	} else {
		c.program, err = filepath.Abs(c.program)
	}
	if err != nil {
		return err
	}
	return do(ctx)
}

// The driver would log each connection that a crash ends.
func init() { _ = mysql.SetLogger(&mysql.NopLogger{}) } // only nil is refused
