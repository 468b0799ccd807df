// Package spool keeps bytes that must be read again in a temporary file.
package spool

import (
	"fmt"
	"io"
	"os"
)

// File is written from start to end, and read at any place.
type File struct {
	file *os.File
	size int64
}

// New makes an empty file.
func New() (*File, error) {
	f, err := os.CreateTemp("", "rowdock-")
	if err != nil {
		return nil, noRoom(err)
	}
	_ = os.Remove(f.Name()) // where open files can be removed, a crash then leaves nothing
	return &File{file: f}, nil
}

// Of keeps all that r has.
func Of(r io.Reader) (*File, error) {
	f, err := New()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(f, r); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func noRoom(err error) error {
	return fmt.Errorf("%w; set TMPDIR to a folder with room for the input", err)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if f.size += int64(n); err != nil {
		return n, noRoom(err)
	}
	return n, nil
}

// ReadAt reads what has been written.
func (f *File) ReadAt(p []byte, at int64) (int, error) { return f.file.ReadAt(p, at) }

// Size returns how much has been written; none, to a nil File.
func (f *File) Size() int64 {
	if f == nil {
		return 0
	}
	return f.size
}

// Close frees the file, which may be nil.
func (f *File) Close() {
	if f != nil {
		_ = f.file.Close() // nothing in it is needed
		_ = os.Remove(f.file.Name())
	}
}
