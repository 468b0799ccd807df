package file

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/rowdock/rowdock/internal/record"
)

type compression struct {
	name       string
	endings    []string
	signatures []string
	open       func(io.Reader) (io.Reader, error)
}

var compressions = []compression{
	{"gzip", []string{".gz", ".gzip"}, []string{"\x1f\x8b"}, func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{"xz", []string{".xz"}, []string{"\xfd7zXZ"}, func(r io.Reader) (io.Reader, error) { return xz.NewReader(&xzInput{Reader: r}) }},
	{"bzip2", []string{".bz2"}, nil, func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{"zstd", []string{".zst", ".zstd"}, []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}, func(r io.Reader) (io.Reader, error) {
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false)) // no goroutine to stop
	}},
}

// bzip2Start is as much of that signature as a live stream can be made to wait for.
var bzip2Start = regexp.MustCompile(`^BZh[1-9][1\x17]`)

const signatureSize = 5

func (c compression) starts(data []byte) bool {
	return c.signatures == nil && bzip2Start.Match(data) ||
		slices.ContainsFunc(c.signatures, func(s string) bool { return bytes.HasPrefix(data, []byte(s)) })
}

// plainName returns a name without the ending of a compression.
func plainName(name string) string {
	ending := path.Ext(name)
	if slices.ContainsFunc(compressions, func(c compression) bool { return slices.Contains(c.endings, strings.ToLower(ending)) }) {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// decompress goes by the first bytes, since browsers unpack files without renaming them.
func decompress(r io.Reader, name string) (_ io.Reader, plain string, err error) {
	start := make([]byte, signatureSize)
	n, err := io.ReadFull(record.Patient{Reader: r}, start)
	if file, ok := r.(*io.SectionReader); ok {
		_, _ = file.Seek(0, io.SeekStart) // cannot fail
	} else {
		r = io.MultiReader(bytes.NewReader(start[:n]), r)
	}
	if err != nil && err != io.EOF && err != io.ErrUnexpectedEOF {
		return nil, "", err
	}
	plain = plainName(name)
	for _, c := range compressions {
		if c.starts(start[:n]) {
			unpacked, err := c.open(bufio.NewReaderSize(record.Patient{Reader: r}, 128<<10))
			if err != nil {
				return nil, "", damaged(c.name, err)
			}
			return archived{unpacked, c.name}, plain, nil
		}
	}
	if plain != name && n < signatureSize {
		return nil, "", damaged("compressed", io.ErrUnexpectedEOF)
	}
	return r, plain, nil
}

// xzInput insists on the mark that ends an xz file: the library takes one
// that is cut off between blocks for whole.
type xzInput struct {
	io.Reader
	last [2]byte // before any padding
}

func (x *xzInput) Read(p []byte) (int, error) {
	n, err := x.Reader.Read(p)
	read := bytes.TrimRight(p[:n], "\x00")
	for _, c := range read[max(0, len(read)-2):] {
		x.last = [2]byte{x.last[1], c}
	}
	if err == io.EOF && string(x.last[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// archived says what a decompressor's errors mean.
type archived struct {
	io.Reader
	kind string
}

func (a archived) Read(p []byte) (int, error) {
	n, err := a.Reader.Read(p)
	if err != nil && err != io.EOF && !errors.Is(err, context.Canceled) {
		err = damaged(a.kind, err)
	}
	return n, err
}

func damaged(kind string, err error) error {
	return fmt.Errorf("the %s file is cut off or damaged (%v); fetch it again, and run the same command", kind, err) //nolint:errorlint // an io.EOF within must not pass for the end
}
