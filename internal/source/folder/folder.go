// Package folder watches a folder for complete files.
//
// A file is moved to loading/ before it is read, so that one that arrives under
// its name meanwhile cannot be taken for it, and from there to done/ or failed/.
package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rowdock/rowdock/internal/config"
)

// The folders inside the watched one.
const (
	loading   = "loading"
	Done      = "done"
	Failed    = "failed"
	Discarded = "discarded"
)

// Watcher finds the files of one folder.
type Watcher struct {
	*config.Folder
	lock *flock.Flock
	seen map[string]sighting
}

// sighting is a file as it has been since some time.
type sighting struct {
	fs.FileInfo
	since time.Time
}

// unfinished matches the names of hidden files, and those that programs give a file while they write it.
var unfinished = regexp.MustCompile(`(?i)^\.|^~\$|~$|\.(tmp|temp|part|partial|filepart|crdownload|swp)$|^(_SUCCESS|Thumbs\.db|desktop\.ini)$`)

// Check says what would be watched.
func Check(f *config.Folder) (string, error) {
	if _, err := os.ReadDir(f.Path); err != nil {
		return "", fmt.Errorf("%w; create the folder, or check its path", err)
	}
	return "watches the folder " + f.Path, nil
}

// Watch starts watching. It returns nil if another instance does.
func Watch(f *config.Folder) (*Watcher, error) {
	if _, err := Check(f); err != nil {
		return nil, err
	}
	w := &Watcher{Folder: f, lock: flock.New(filepath.Join(f.Path, ".rowdock.lock"))}
	if locked, err := w.lock.TryLock(); !locked {
		return nil, err
	}
	return w, nil
}

// Close leaves the folder to others.
func (w *Watcher) Close() { _ = w.lock.Unlock() } // the end of the process does too

// Look returns the complete files, oldest first, and the number of all that wait. One that was being loaded is the first.
func (w *Watcher) Look() (complete []string, waiting int, err error) {
	begun, err := os.ReadDir(filepath.Join(w.Path, loading))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	entries, err := os.ReadDir(w.Path)
	if err != nil {
		return nil, 0, err
	}
	seen := map[string]sighting{}
	for _, entry := range entries {
		name := entry.Name()
		if wanted, _ := path.Match(w.Pattern, name); !wanted || unfinished.MatchString(name) || w.Marker != "" && strings.HasSuffix(name, w.Marker) {
			continue
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if seen[name] = w.seen[name]; !seen[name].is(info) {
			seen[name] = sighting{info, time.Now()}
		}
		if w.complete(seen[name]) {
			complete = append(complete, name)
		}
	}
	w.seen = seen
	slices.SortStableFunc(complete, func(a, b string) int { return seen[a].ModTime().Compare(seen[b].ModTime()) })
	for _, entry := range begun {
		if entry.Type().IsRegular() && !unfinished.MatchString(entry.Name()) {
			complete, waiting = slices.Insert(complete, 0, filepath.Join(loading, entry.Name())), waiting+1
		}
	}
	return complete, waiting + len(seen), nil
}

func (s sighting) is(now fs.FileInfo) bool {
	return s.FileInfo != nil && os.SameFile(s.FileInfo, now) && s.Size() == now.Size() && s.ModTime().Equal(now.ModTime())
}

// complete goes by how long the file has been seen unchanged, since its own time may be an old one that was copied.
func (w *Watcher) complete(s sighting) bool {
	place := filepath.Join(w.Path, s.Name())
	if w.Marker != "" {
		return exists(place+w.Marker) || exists(w.claim(s.Name())) && !exists(filepath.Join(w.Path, loading, s.Name()))
	}
	return time.Since(s.since) >= w.Settle && !beingWritten(place)
}

// claim is where a file's marker is while the file is being taken. A crash between two moves then
// leaves neither a complete file without its marker, nor a marker for the next file of that name.
func (w *Watcher) claim(name string) string { return filepath.Join(w.Path, loading, "."+name) }

// Take moves a complete file aside, and returns its path. That is empty if the file has changed since Look.
func (w *Watcher) Take(name string) (string, error) {
	place := filepath.Join(w.Path, name)
	claim := w.claim(filepath.Base(name))
	if filepath.Dir(name) != loading {
		now, err := os.Lstat(place)
		if err != nil || !w.seen[name].is(now) {
			return "", nil
		}
		if w.Marker != "" && exists(place+w.Marker) {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(claim), 0o777), os.Rename(place+w.Marker, claim)); err != nil {
				return "", err
			}
		}
		if place, err = w.move(place, loading); err != nil {
			return "", err
		}
	}
	if exists(claim) {
		return place, os.Remove(claim)
	}
	return place, nil
}

// File puts a taken file away, with a note beside it if there is a cause.
func (w *Watcher) File(taken, folder string, cause error) error {
	place, err := w.move(taken, folder)
	if err != nil || cause == nil {
		return err
	}
	return os.WriteFile(place+".error.txt", []byte(cause.Error()+"\n"), 0o666)
}

// move replaces no file: the second orders.csv becomes orders.2.csv.
func (w *Watcher) move(from, folder string) (string, error) {
	folder = filepath.Join(w.Path, folder)
	err := os.MkdirAll(folder, 0o777)
	stem, endings, dotted := strings.Cut(filepath.Base(from), ".")
	numbered := func(n int) string {
		name := stem
		if n > 1 {
			name += "." + strconv.Itoa(n)
		}
		if dotted {
			name += "." + endings
		}
		return filepath.Join(folder, name)
	}
	// A name may have come a million times, so the numbers are not tried in turn.
	free := 1
	for exists(numbered(free)) {
		free *= 2
	}
	taken := free / 2
	to := numbered(taken + 1 + sort.Search(free-taken-1, func(i int) bool { return !exists(numbered(taken + 1 + i)) }))
	return to, cmp.Or(err, os.Rename(from, to))
}

func exists(place string) bool {
	_, err := os.Lstat(place)
	return err == nil
}
