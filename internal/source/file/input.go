// Package file loads files and standard input, and decides what counts as the same load.
package file

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
)

// Input is something to load. A load may pass over it several times: to
// recognise it, to find its types, and last to write it.
type Input struct {
	Path string // as it was given; messages and rejects show it
	Name string // the base name, which is part of a load's identity
	Size int64  // in bytes, or 0 if it is not known

	start   func() (io.Reader, error) // a pass over the bytes, unless there is a stream
	stream  *stream                   // if it cannot seek
	file    *os.File                  // opened by the first pass, since a folder may have thousands
	release func()                    // frees a download, or a share in an archive
	pass    *format.Reader
	read    atomic.Int64
}

// Close frees the input.
func (in *Input) Close() {
	in.endPass()
	if in.file != nil {
		_ = in.file.Close() // only read
		in.file = nil
	}
	if in.stream != nil {
		in.stream.spool.Close()
	}
	if in.release != nil {
		in.release()
		in.release = nil
	}
}

func (in *Input) endPass() {
	if in.pass != nil {
		in.pass.Close()
		in.pass = nil
	}
}

// DefaultTable names a table after the file, without its endings.
func (in *Input) DefaultTable() string {
	name, _, _ := strings.Cut(strings.TrimLeft(in.Name, "."), ".")
	return cmp.Or(document.SnakeCase(name), "data")
}

// Position returns how many bytes of Size the current pass has read.
func (in *Input) Position() int64 {
	if read := in.read.Load(); in.Size == 0 || read < in.Size {
		return read
	}
	return in.Size // some formats read a part twice
}

// Records starts a pass over the input, and ends the one before.
func (in *Input) Records(ctx context.Context, options format.Options) (_ *format.Reader, err error) {
	in.endPass()
	in.read.Store(0)
	var r io.Reader
	if in.stream != nil {
		r, err = in.stream.rewind(ctx)
	} else {
		r, err = in.start()
	}
	if err != nil {
		return nil, err
	}
	r, name, err := decompress(counted(r, &in.read), in.Name)
	if err != nil {
		return nil, err
	}
	in.pass, err = format.Open(r, name, options)
	if in.stream != nil {
		in.stream.patience = 0
	}
	return in.pass, err
}

// Notes says what a person should know about how the last pass read the input.
func (in *Input) Notes() []string {
	if in.pass == nil {
		return nil
	}
	return in.pass.Notes()
}

// lastPass says that the pass under way need not be repeatable, and how long
// its batches may wait for a slow stream.
func (in *Input) lastPass(patience time.Duration) {
	if in.stream != nil {
		in.stream.last, in.stream.patience, in.stream.deadline = true, patience, time.Time{}
	}
}

// repeatable reports whether another pass can start.
func (in *Input) repeatable() bool { return in.stream == nil || !in.stream.spent }

func counted(r io.Reader, count *atomic.Int64) io.Reader {
	if file, ok := r.(*io.SectionReader); ok {
		return io.NewSectionReader(counter{file: file, count: count}, 0, file.Size())
	}
	return counter{stream: r, count: count}
}

type counter struct {
	stream io.Reader
	file   io.ReaderAt
	count  *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) { return c.add(c.stream.Read(p)) }

func (c counter) ReadAt(p []byte, at int64) (int, error) { return c.add(c.file.ReadAt(p, at)) }

func (c counter) add(n int, err error) (int, error) {
	c.count.Add(int64(n))
	return n, err
}
