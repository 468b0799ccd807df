package folder

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rowdock/rowdock/internal/config"
)

// Each file holds its own first path. After the crash, only the complete one may be taken, and the next of its name must wait.
func TestACrashWhileTakingAMarkedFile(t *testing.T) {
	for name, c := range map[string]struct {
		left  []string
		takes string
	}{
		"before any move":   {[]string{"a.csv", "a.csv.ok"}, "a.csv"},
		"between the moves": {[]string{"a.csv", "loading/.a.csv"}, "a.csv"},
		"after both":        {[]string{"loading/a.csv", "loading/.a.csv", "a.csv"}, "loading/a.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			dir := t.TempDir()
			must(os.Mkdir(filepath.Join(dir, loading), 0o700))
			write := func(name string) { must(os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600)) }
			for _, name := range c.left {
				write(name)
			}
			w, err := Watch(&config.Folder{Path: dir, Pattern: "*", Marker: ".ok"})
			must(err)
			defer w.Close()

			var taken []string
			for range 2 {
				complete, _, err := w.Look()
				must(err)
				for _, name := range complete {
					path, err := w.Take(name)
					must(err)
					content, err := os.ReadFile(path)
					must(err)
					must(w.File(path, Done, nil))
					taken = append(taken, string(content))
				}
				write("a.csv")
			}
			if !slices.Equal(taken, []string{c.takes}) {
				t.Errorf("took %q, want only %s", taken, c.takes)
			}
		})
	}
}
