package folder

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rowdock/rowdock/internal/config"
)

func TestFilesOfOneNameAreNumberedInTurn(t *testing.T) {
	w := &Watcher{Folder: &config.Folder{Path: t.TempDir()}}
	arrival := filepath.Join(w.Path, "orders.csv.gz")
	for n := 1; n <= 20; n++ {
		if err := os.WriteFile(arrival, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		want := fmt.Sprintf("orders.%d.csv.gz", n)
		if n == 1 {
			want = "orders.csv.gz"
		}
		if got, err := w.move(arrival, Done); err != nil || got != filepath.Join(w.Path, Done, want) {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	}
}
