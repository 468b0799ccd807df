// Package e2e tests the rowdock binary from outside, and checks its work with plain SQL.
//
// ROWDOCK_TEST_BINARY names a binary to test instead of building one. The
// property tests are seeded; -rapid.seed=0 -rapid.checks=1000 searches further.
// ROWDOCK_TEST_ACCESS runs them with few rights, or through a pooler: see access.
package e2e

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/rowdock/rowdock/internal/testbed"
)

var rowdock = os.Getenv("ROWDOCK_TEST_BINARY")

func TestMain(m *testing.M) {
	if err := runTests(m); err != nil {
		log.Fatal(err)
	}
}

func runTests(m *testing.M) error {
	// These are defaults: the command line is parsed later.
	err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "60"), flag.Set("rapid.nofailfile", "true"))
	if err != nil {
		return err
	}
	if rowdock == "" {
		dir, err := os.MkdirTemp("", "rowdock-e2e-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		rowdock = filepath.Join(dir, "rowdock")
		if err := testbed.Build(context.Background(), rowdock); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}
