// Package file loads files and standard input, and decides what counts as the same load.
package file

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/format"
)

// Input is something to load. A load may pass over it several times: to
// recognise it, to find its types, and last to write it.
type Input struct {
	Path string // as it was given; messages and rejects show it
	Name string // the base name, which is part of a load's identity
	Size int64  // in bytes, or 0 if it is not known

	file   *os.File
	stream *stream // if it cannot seek
	read   atomic.Int64
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open opens a file, or standard input.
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
	switch {
	case err != nil:
	case info.IsDir():
		err = fmt.Errorf("%s is a folder; name the files in it", path)
	case info.Mode().IsRegular():
		in.Size = info.Size()
	default:
		in.stream = newStream(f)
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

// Close frees the input.
func (in *Input) Close() {
	if in.file != nil {
		_ = in.file.Close() // only read
	}
	if in.stream != nil {
		in.stream.close()
	}
}

// TableName is the file's name without its endings.
func (in *Input) TableName() string {
	name, _, _ := strings.Cut(strings.TrimLeft(in.Name, "."), ".")
	return name
}

// Position returns how many bytes of Size the current pass has read.
func (in *Input) Position() int64 { return in.read.Load() }

// Records starts a pass over the input, and ends the one before.
func (in *Input) Records(ctx context.Context, options format.Options) (*format.Reader, error) {
	var r io.Reader
	if in.stream != nil {
		var err error
		if r, err = in.stream.rewind(ctx); err != nil {
			return nil, err
		}
	} else {
		// Every pass sees the same bytes, even if the file grows meanwhile.
		r = io.NewSectionReader(in.file, 0, in.Size)
	}
	in.read.Store(0)
	return format.Open(counter{r, &in.read}, in.Name, options)
}

// lastPass says that the pass under way need not be repeatable, and how long
// its batches may wait for a slow stream.
func (in *Input) lastPass(patience time.Duration) {
	if in.stream != nil {
		in.stream.last, in.stream.patience = true, patience
	}
}

// repeatable reports whether another pass can start.
func (in *Input) repeatable() bool { return in.stream == nil || !in.stream.spent }

type counter struct {
	io.Reader
	count *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}
