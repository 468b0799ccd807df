package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var consoleBlocks = regexp.MustCompile("(?s)```console\n\\$ (.*?)```")

// replay runs a page's console blocks in dir. Each line shown under a command must start a line of its output.
func replay(t *testing.T, page, dir string) {
	text, err := os.ReadFile(page)
	must(t, err)
	blocks := consoleBlocks.FindAllStringSubmatch(string(text), -1)
	if blocks == nil {
		t.Fatalf("%s shows no commands", page)
	}
	for _, block := range blocks {
		for step := range strings.SplitSeq(block[1], "\n$ ") {
			command, shown, _ := strings.Cut(step, "\n")
			cmd := exec.Command("sh", "-c", `rowdock() { "$PROGRAM" "$@"; }; `+strings.Replace(command, "go run ./cmd/rowdock", "rowdock", 1))
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "PROGRAM="+rowdock, "ROWDOCK_DB=")
			out, err := cmd.CombinedOutput()
			if err != nil && cmd.ProcessState.ExitCode() != withRejects {
				t.Fatalf("%s: %v\n%s", command, err, out)
			}
			for line := range strings.Lines(shown) {
				if !strings.Contains("\n"+string(out), "\n"+strings.TrimSuffix(line, "\n")) {
					t.Errorf("%s shows %q under %s, which gives:\n%s", page, line, command, out)
				}
			}
		}
	}
}

// copyExamples returns a new directory with the examples folder in it.
func copyExamples(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	// Whoever has tried the examples has left these behind.
	for _, name := range []string{"rowdock.db", "fix.csv", "fixed.csv"} {
		must(t, os.RemoveAll(filepath.Join(dir, "examples", name)))
	}
	return dir
}

func TestReadme(t *testing.T) {
	t.Parallel()
	replay(t, "../README.md", copyExamples(t))
}

func TestExamples(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sqlite3"); err != nil && os.Getenv("ROWDOCK_TEST_REQUIRE") != "1" {
		t.Skip(err)
	}
	replay(t, "../examples/README.md", filepath.Join(copyExamples(t), "examples"))
}
