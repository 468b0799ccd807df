package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var consoleBlocks = regexp.MustCompile("(?s)```console\n\\$ (.*?)```")

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// manual lists the pages.
func manual(t *testing.T) []string {
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	return append(pages, "../README.md", "../examples/README.md")
}

// TestManualsCommands runs each page's console blocks in one shell: the README's in a checkout, the others' in examples/.
// Each line shown under a command must start a line of its output, up to any ellipsis.
func TestManualsCommands(t *testing.T) {
	t.Parallel()
	for _, page := range manual(t) {
		blocks := consoleBlocks.FindAllStringSubmatch(readText(t, page), -1)
		if blocks == nil {
			continue
		}
		t.Run(strings.TrimPrefix(page, "../"), func(t *testing.T) {
			t.Parallel()
			sh := openTerminal(t, page != "../README.md")
			for _, block := range blocks {
				for step := range strings.SplitSeq(strings.ReplaceAll(block[1], "\\\n", ""), "\n$ ") {
					command, shown, _ := strings.Cut(step, "\n")
					out := sh.run(command)
					for line := range strings.Lines(shown) {
						if start, _, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "…"); !strings.Contains("\n"+out, "\n"+start) {
							t.Errorf("it shows %q under %s, which gives:\n%s", line, command, out)
						}
					}
				}
			}
		})
	}
}

// A terminal is a reader's shell, in a copy of the examples.
type terminal struct {
	*process
	ran     int
	address string // of its server, if it has started one
}

func openTerminal(t *testing.T, inExamples bool) *terminal {
	for _, program := range []string{"sqlite3", "curl"} {
		if _, err := exec.LookPath(program); err != nil && inExamples && os.Getenv("ROWDOCK_TEST_REQUIRE") != "1" {
			t.Skip(err)
		}
	}
	r := newRig(t, "sqlite")
	r.program, r.url, r.token = "sh", "", ""
	must(t, os.Symlink(rowdock, filepath.Join(r.dir, "rowdock")))
	must(t, os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS("../examples")))
	// Whoever has tried the examples has left these behind.
	for _, name := range []string{"rowdock.db", "rowdock-state", "inbox", "fix.csv", "fixed.csv"} {
		must(t, os.RemoveAll(filepath.Join(r.dir, "examples", name)))
	}
	sh := &terminal{process: r.start()}
	if sh.run("PATH=$PWD:$PATH; export no_proxy=127.0.0.1"); inExamples {
		sh.run("cd examples")
	}
	return sh
}

// serve starts a server on a free port.
func (sh *terminal) serve(command string) {
	pid, err := strconv.Atoi(sh.run(": >serve.log; " + command + " --listen 127.0.0.1:0 >serve.log 2>&1 & printf %d $!"))
	must(sh.t, err)
	server, err := os.FindProcess(pid)
	must(sh.t, err)
	sh.t.Cleanup(func() {
		_ = server.Kill() // a page may have ended it
		sh.run("wait")
	})
	var url []string
	await(sh.t, command, func() bool {
		url = listening.FindStringSubmatch(sh.run("cat serve.log"))
		return url != nil
	})
	sh.address = strings.TrimPrefix(url[1], "http://")
}

var usualAddress = regexp.MustCompile(`(127\.0\.0\.1|localhost):8470`)

// run returns a command's output. Its requests go to the port that the server got.
func (sh *terminal) run(command string) string {
	sh.t.Helper()
	command = strings.Replace(command, "go run ./cmd/rowdock", "rowdock", 1)
	if serve, background := strings.CutSuffix(command, " &"); background {
		sh.serve(serve)
		return ""
	} else if usualAddress.MatchString(command) && sh.address == "" {
		sh.t.Fatalf("%s comes before any rowdock serve &", command)
	}
	// Each command's output and status end with a form feed.
	sh.feed(fmt.Sprintf("{ %s\n} </dev/null 2>&1; printf '\\f%%d\\f' $?\n", usualAddress.ReplaceAllString(command, sh.address)))
	sh.ran += 2
	await(sh.t, command, func() bool { return strings.Count(sh.stdout.String(), "\f") >= sh.ran })
	parts := strings.Split(sh.stdout.String(), "\f")
	out, status := parts[sh.ran-2], parts[sh.ran-1]
	if status != fmt.Sprint(clean) && status != fmt.Sprint(withRejects) {
		sh.t.Fatalf("%s: status %s\n%s", command, status, out)
	}
	return out
}
