package e2e

import (
	"os"
	"testing"
)

func (r *rig) pipe(content string, args ...string) *process {
	r.t.Helper()
	return r.startLoad(append([]string{"-", "--table", "t"}, args...)...).feed(content)
}

func TestStdinHasHistoryLikeAFile(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.pipe(abc).wait().writes(3)
		r.pipe(abc).wait().alreadyLoaded()
		r.pipe(lines(`{"id":4,"note":"d"}`, `{"id":"x"}`)).wait().finishes(counts{Written: 1, Rejected: 1})
		r.wantABC("4|d")
		r.wantRows("SELECT source, line FROM rowdock_rejects", "stdin|2")
	})
}

func TestStdinIsOneTransaction(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		// This is far more than a pipe holds, so most of it has been read when feeding ends.
		content := "id,note\nx,bad\n" + numbered(1, 50_000, "#,some words")
		r.pipe(content, "--batch-size", "100").signal(os.Kill).exits(killed)
		r.wantRows("SELECT count(*) FROM t", "0")
		r.wantRejects()
		r.pipe(content).wait().finishes(counts{Written: 50_000, Rejected: 1})
	})
}

func TestStdinWithARunKeyCommitsAsItGoes(t *testing.T) {
	eachStore(t, func(_ *testing.T, r *rig) {
		r.exec(notes)
		p := r.pipe("id,note\n1,a\n2,b\n3,", "--run-key", "monday", "--batch-timeout", "20ms")
		r.awaitRows()
		p.signal(os.Kill).exits(killed)

		r.pipe("id,note\n7,x\n8,y\n9,z\n", "--run-key", "monday").wait().exits(unfinished).says("--run-key")
		r.pipe(abc, "--run-key", "monday").wait().writes(3)
		r.pipe(abc, "--run-key", "monday").wait().alreadyLoaded()
		r.wantABC()
	})
}
