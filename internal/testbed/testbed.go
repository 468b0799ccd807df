// Package testbed has the small tools of all that tests the built program from outside.
package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/rowdock/rowdock/internal/testdb"
)

// Patience is the longest wait for what should take a moment.
const Patience = time.Minute

// Must ends the test on an error.
func Must(t testdb.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// The is Must for a call with a result: The(os.Open(path))(t).
func The[V any](value V, err error) func(testdb.T) V {
	return func(t testdb.T) V {
		t.Helper()
		Must(t, err)
		return value
	}
}

// Await waits until something has happened, and ends the test if it does not.
func Await(t testdb.T, what string, happened func() bool) {
	t.Helper()
	AwaitFor(t, Patience, what, happened)
}

// AwaitFor is Await with another patience.
func AwaitFor(t testdb.T, patience time.Duration, what string, happened func() bool) {
	t.Helper()
	for began := time.Now(); !happened(); time.Sleep(min(2*time.Millisecond+time.Since(began)/20, time.Second/2)) {
		if time.Since(began) > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Build builds rowdock as it is released.
func Build(ctx context.Context, path string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/rowdock/rowdock/cmd/rowdock")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build rowdock: %w\n%s", err, out)
	}
	return nil
}

// SmallDisk mounts an empty file system of some kilobytes on a folder, until the test ends.
func SmallDisk(t testdb.T, folder string, kilobytes int) {
	t.Helper()
	Must(t, os.MkdirAll(folder, 0o700))
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%dk", kilobytes), "none", folder).CombinedOutput(); err != nil {
		t.Skipf("a small disk takes the right to mount a tmpfs: %v: %s", err, out)
	}
	// Lazily, since a process that is being started has this one's files open for a moment.
	t.Cleanup(func() { Must(t, exec.Command("umount", "-l", folder).Run()) })
}
