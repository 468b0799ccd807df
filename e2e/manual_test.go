package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func found(pattern, text string) (all []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func TestManualsLinks(t *testing.T) {
	t.Parallel()
	anchor := func(heading string) string {
		return strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	}
	readme := readText(t, "../README.md")
	for _, page := range manual(t) {
		if name := strings.TrimPrefix(page, "../"); name != "README.md" && !strings.Contains(readme, "("+name) {
			t.Errorf("the README does not lead to %s", name)
		}
		for _, link := range found(`\]\(([^):]+)\)`, readText(t, page)) {
			path, part, _ := strings.Cut(link, "#")
			path = filepath.Join(filepath.Dir(page), cmp.Or(path, filepath.Base(page)))
			if _, err := os.Stat(path); err != nil ||
				part != "" && !slices.ContainsFunc(found(`(?m)^#+ (.*)`, readText(t, path)), func(heading string) bool { return anchor(heading) == part }) {
				t.Errorf("%s links to %s, which is not there", page, link)
			}
		}
	}
}

// Commands that need a reader's own files or servers cannot be run, but their flags must be those of the program.
func TestManualsFlags(t *testing.T) {
	t.Parallel()
	r, helps := newRig(t, "sqlite"), map[string]string{}
	mention := regexp.MustCompile("(?m)(?:^|`|\\$ )rowdock((?: [a-z]+)+)((?: [^`|#\n]*)?)(?:$|[`|#])")
	for _, page := range manual(t) {
		for _, match := range mention.FindAllStringSubmatch(strings.ReplaceAll(readText(t, page), "\\\n", ""), -1) {
			if helps[match[1]] == "" {
				helps[match[1]] = r.run(append(strings.Fields(match[1]), "--help")...).exits(clean).stdout
			}
			for _, flag := range found(` (--[a-z-]+)`, match[2]) {
				if !strings.Contains(helps[match[1]], flag+" ") {
					t.Errorf("%s: rowdock%s has no %s", page, match[1], flag)
				}
			}
		}
	}
}

func TestAlertsAndTheManualNameTheMetrics(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	r.exec("CREATE TABLE t (id bigint)")
	r.write("inbox/.keep", "")
	s := r.serve("sources: {inbox: {folder: {path: inbox}, document: t}}")
	s.post(`{"id":1}`).wrote(1)
	s.awaitStat("sources.inbox.lag", "0")
	served := found(`# TYPE (rowdock_\w+)`, s.get("/metrics").is(200).body)
	_, section, _ := strings.Cut(readText(t, "../docs/operating.md"), "## Metrics and alerts")
	section, _, _ = strings.Cut(section, "\n## ")
	must(t, differ("the manual's metrics", slices.Sorted(slices.Values(found(`(rowdock_\w+)`, section))), served))
	for _, name := range found(`(rowdock_\w+)`, readText(t, "../packaging/alerts.yaml")) {
		if !slices.Contains(served, name) {
			t.Errorf("an alert uses %s, which is not served", name)
		}
	}
}

func TestVersionAndCompletion(t *testing.T) {
	t.Parallel()
	r := newRig(t, "sqlite")
	for command, want := range map[string]string{
		"version": `^rowdock \S+ \(go1\.\S+, \w+/\w+\)\n$`, "completion bash": `complete .* rowdock\n`, "__complete load --op up": `(?m)^upsert$`,
	} {
		if result := r.run(strings.Fields(command)...).exits(clean); !regexp.MustCompile(want).MatchString(result.stdout) {
			result.fail("want %s", want)
		}
	}
}
