package file

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open opens one file, or standard input.
func Open(path string) (*Input, error) {
	if path == Stdin {
		return &Input{Path: "stdin", Name: "stdin", stream: newStream(os.Stdin)}, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	in := &Input{Path: path, Name: filepath.Base(path), file: f}
	info, err := f.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder", path)
	}
	if err == nil && !info.Mode().IsRegular() {
		in.stream = newStream(f)
		return in, nil
	}
	if in.Close(); err != nil {
		return nil, err
	}
	in.Size, in.start = info.Size(), in.reopen
	return in, nil
}

// reopen shows every pass the same bytes, even if the file grows or is replaced meanwhile.
func (in *Input) reopen() (io.Reader, error) {
	if in.file == nil {
		f, err := os.Open(in.Path)
		if err != nil {
			return nil, err
		}
		in.file = f
		info, err := f.Stat()
		if err != nil {
			return nil, err
		}
		in.Size = info.Size()
	}
	return io.NewSectionReader(in.file, 0, in.Size), nil
}
