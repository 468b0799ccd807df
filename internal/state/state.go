// Package state is the server's folder: what it must keep while the database is out of reach.
package state

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// Folder is the path of a state folder.
type Folder string

// Modes is the path of the copy of the modes.
func (f Folder) Modes() string { return f.path("modes.json") }

// Deferred is the path of the deferred queue.
func (f Folder) Deferred() string { return f.path("deferred.db") }

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// Lock makes the folder if need be, and keeps other servers out until unlock is called or the process ends.
func (f Folder) Lock() (unlock func() error, err error) {
	if err := errors.Join(os.MkdirAll(string(f), 0o700), syncFolder(filepath.Dir(filepath.Clean(string(f))))); err != nil {
		return nil, fmt.Errorf("the state folder cannot be made: %w; name another with --state", err)
	}
	lock := flock.New(f.path("lock"))
	if got, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("the state folder cannot be written: %w; name another with --state", err)
	} else if !got {
		return nil, fmt.Errorf("another server is using %s; give each its own --state", f)
	}
	return lock.Unlock, nil
}

// Token returns the admin token that is kept in the folder, or "".
func (f Folder) Token() (string, error) { return f.read("token") }

// NewToken makes an admin token and keeps it.
func (f Folder) NewToken() (string, error) {
	token := rand.Text()
	return token, WriteFile(f.path("token"), []byte(token+"\n"))
}

// URL returns where the folder's server last listened, or "".
func (f Folder) URL() (string, error) { return f.read("url") }

// SetURL notes where the server listens, for the commands that call it.
func (f Folder) SetURL(url string) error { return WriteFile(f.path("url"), []byte(url+"\n")) }

func (f Folder) read(name string) (string, error) {
	text, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return strings.TrimSpace(string(text)), err
}

// WriteFile replaces a file, so that after a crash it holds the old content or the new.
func WriteFile(path string, content []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) { // a parent need not be readable
		return nil
	} else if err != nil {
		return err
	} else if runtime.GOOS == "windows" { // which cannot sync one
		return folder.Close()
	}
	return errors.Join(folder.Sync(), folder.Close())
}
