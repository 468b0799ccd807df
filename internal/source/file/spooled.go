package file

import (
	"io"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/spool"
)

func spooled(path, name string, body *spool.File) *Input {
	return &Input{Path: path, Name: name, Size: body.Size(), start: func() (io.Reader, error) { return io.NewSectionReader(body, 0, body.Size()), nil }}
}

// Uploaded returns the one input in the bytes of a file, which may be a zip file. Closing it leaves body open.
func Uploaded(name string, body *spool.File) (*Input, error) {
	var f finder
	if err := f.add(spooled(name, name, body)); err != nil {
		return nil, document.Mistaken("", "%v", err)
	} else if len(f.inputs) != 1 {
		return nil, document.Mistaken("", "%s holds %d files to load; unpack it, and upload one at a time", name, len(f.inputs))
	}
	return f.inputs[0], nil
}
