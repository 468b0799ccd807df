package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rowdock/rowdock/internal/format"
)

// ErrNothing is wrapped by the error for an argument that names no input.
var ErrNothing = errors.New("there is nothing to load")

// Find returns the inputs that an argument stands for: standard input, a URL,
// a file, or those in a zip file, a folder or a glob, in order of their names.
// The notes say what was passed over.
func Find(ctx context.Context, argument string, options format.Options) (inputs []*Input, notes []string, err error) {
	f := finder{anyName: options.Format != "" || options.Layout.Fields != nil}
	switch info, statErr := os.Stat(argument); {
	case isURL(argument):
		var in *Input
		if in, err = download(ctx, argument); err == nil {
			err = f.add(in)
		}
	case statErr == nil && info.IsDir() && argument != Stdin:
		err = f.folder(argument)
	case statErr == nil || !strings.ContainsAny(argument, "*?[{"):
		err = f.file(argument)
	default:
		err = f.glob(argument)
	}
	if err == nil && len(f.inputs) == 0 {
		err = fmt.Errorf("%w in %s; name a file, or give --format to take files of any name", ErrNothing, shown(argument))
	}
	if err != nil {
		for _, in := range f.inputs {
			in.Close()
		}
		return nil, nil, err
	}
	if len(f.passed) > 0 {
		notes = []string{fmt.Sprintf("%s: left out %d whose names show no format, such as %s; --format takes them too", shown(argument), len(f.passed), f.passed[0])}
	}
	return f.inputs, notes, nil
}

type finder struct {
	anyName bool
	inputs  []*Input
	passed  []string
}

// hidden reports whether a name is of what systems and editors leave beside data.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX" || name == "_SUCCESS"
}

// wants reports whether a file in a folder or an archive is data, rather than a README, say.
func (f *finder) wants(name string) bool {
	if f.anyName || format.Named(plainName(name)) != "" || isZip(name) {
		return true
	}
	f.passed = append(f.passed, name)
	return false
}

func (f *finder) folder(root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case name != "." && hidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || hidden(entry.Name()) || !f.wants(name):
			return nil
		}
		return f.file(filepath.Join(root, name))
	})
}

func (f *finder) glob(pattern string) error {
	paths, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) || err == nil && len(paths) == 0 {
		return fmt.Errorf("%w: no file matches %s", ErrNothing, pattern)
	}
	slices.Sort(paths)
	for _, path := range paths {
		if err == nil && !hidden(filepath.Base(path)) {
			err = f.file(path)
		}
	}
	return err
}

func (f *finder) file(path string) error {
	in, err := Open(path)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNothing, err)
	}
	return f.add(in)
}

func (f *finder) add(in *Input) error {
	if isZip(in.Name) && in.stream == nil {
		return f.zip(in)
	}
	f.inputs = append(f.inputs, in)
	return nil
}
