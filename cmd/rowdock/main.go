// Rowdock loads files, HTTP documents and broker messages into SQL databases, exactly once.
package main

import (
	"os"

	"github.com/rowdock/rowdock/internal/cli"
)

func main() { os.Exit(int(cli.Run(os.Args[1:], os.Stdout, os.Stderr))) }
