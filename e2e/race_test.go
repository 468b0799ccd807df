//go:build race

package e2e

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rowdock/rowdock/internal/testdb"
)

// The detector makes each start of the program too slow for the whole suite, so
// it watches the loads that have several batches under way. A race is status 66.
func TestLoadsUnderTheRaceDetector(t *testing.T) {
	t.Parallel()
	testdb.Require(t, "postgres")
	program := filepath.Join(t.TempDir(), "rowdock")
	if out, err := exec.Command("go", "build", "-race", "-o", program, "../cmd/rowdock").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	watched := func(kind string, tr trial) *rig {
		r := newRig(t, kind)
		r.program = program
		tr.setUp(r)
		return r
	}
	for _, kind := range testdb.Kinds() {
		for _, tr := range []trial{clashing(3000).with("--batch-size", "50"), mixedOperations(t, kind, 200).with("--batch-size", "5")} {
			r := watched(kind, tr)
			tr.verify(r, r.load(tr.args...))
		}
	}

	tr := keyless(300).with("--batch-size", "10")
	for _, f := range []fault{{request: isCommit}, {reply: isCommit}} {
		r := watched("postgres", tr)
		r.interpose(f, 8)
		tr.verify(r, r.load(tr.args...))
	}
	r := watched("postgres", trial{schema: tr.schema})
	tr.verify(r, r.startLoad("-", "--table", "t", "--run-key", "a", "--batch-size", "10").feed(tr.files["t.csv"]).wait())

	r = watched("postgres", trial{schema: "SELECT 1"})
	cable := r.plug()
	sendUnderFaults(t, r, func() { cable.Pull(true); cable.Pull(false) })
}
