package e2e

import (
	"debug/buildinfo"
	"os/exec"
	"strings"
	"testing"
)

func TestEachLinkedModuleHasItsNotice(t *testing.T) {
	t.Parallel()
	built, err := buildinfo.ReadFile(rowdock)
	must(t, err)
	notices, err := exec.Command("../packaging/notices").Output()
	must(t, err)
	titles := []string{"The Go standard library"}
	for _, module := range built.Deps {
		titles = append(titles, module.Path+"@"+module.Version)
	}
	for _, title := range titles {
		if !strings.Contains(string(notices), "\n==== "+title+": ") {
			t.Errorf("there is no licence for %s", title)
		}
	}
}
