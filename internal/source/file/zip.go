package file

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

func isZip(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

// zip adds an input for each file of the archive, which is closed with the last of them.
func (f *finder) zip(archive *Input) error {
	open := 1
	release := func() {
		if open--; open == 0 {
			archive.Close()
		}
	}
	defer release()

	r, err := archive.start()
	if err != nil {
		return err
	}
	listing, err := zip.NewReader(r.(io.ReaderAt), archive.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked
		return fmt.Errorf("%s: %w", archive.Path, damaged("zip", err))
	}
	files := slices.DeleteFunc(slices.Clone(listing.File), func(file *zip.File) bool {
		return file.FileInfo().IsDir() || slices.ContainsFunc(strings.Split(path.Clean(file.Name), "/"), hidden)
	})
	slices.SortStableFunc(files, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, file := range files {
		name := strings.ToValidUTF8(file.Name, "_")
		in := &Input{Path: archive.Path + "/" + name, Name: path.Base(name), Size: int64(file.UncompressedSize64), release: release}
		switch encrypted := file.Flags&1 != 0; {
		case len(files) > 1 && !f.wants(name):
			continue
		case encrypted || isZip(name):
			return fmt.Errorf("%s has a password or is a zip file itself; unpack it first", in.Path)
		}
		in.start = func() (io.Reader, error) {
			r, err := file.Open() // holds nothing that needs closing
			if err != nil {
				return nil, fmt.Errorf("%w; unpack the file first", err)
			}
			return archived{r, "zip"}, nil
		}
		f.inputs, open = append(f.inputs, in), open+1
	}
	return nil
}
