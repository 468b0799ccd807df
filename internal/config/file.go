package config

import (
	"maps"
	"os"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rowdock/rowdock/internal/document"
)

// File is a rowdock.yaml.
type File struct {
	Path     string
	Database string
	Server
	Documents map[string]*Document
	Queries   map[string]*Query
	Sources   map[string]*Source

	defaults Given // for every document type
}

// Empty returns the configuration that holds without a file.
func Empty() *File {
	return &File{Server: defaults(ServerOptions), Documents: map[string]*Document{}, Queries: map[string]*Query{}, Sources: map[string]*Source{}}
}

// Names lists the document types.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.Documents)) }

// Document returns a document type. The only one needs no name.
func (f *File) Document(name string) (*Document, error) {
	switch names := f.Names(); {
	case len(names) == 0:
		return nil, document.Mistaken(name, "%s has no document types; add one under documents", f.Path)
	case name == "" && len(names) == 1:
		return f.Documents[names[0]], nil
	case name == "":
		return nil, document.Mistaken(name, "%s has several document types; choose one of %v with --document", f.Path, names)
	case f.Documents[name] == nil:
		return nil, document.Mistaken(name, "%s has no document type %q; did you mean %s?", f.Path, name, document.Nearest(name, names))
	}
	return f.Documents[name], nil
}

// ReadFile reads and checks a configuration, as far as that needs no database.
func ReadFile(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, document.Mistaken("", "%v", err)
	}
	f := Empty()
	f.Path = path
	root, err := f.parse(data)
	if err != nil {
		return nil, err
	}

	// Each section builds on those before it, wherever it stands in the file.
	sections := []struct {
		name string
		read reader
		node *yaml.Node
	}{{name: "documents", read: f.readDocument}, {name: "queries", read: f.readQuery}, {name: "sources", read: f.readSource}}
	readers := keysOf(f, ServerOptions, &f.Server, nil)
	maps.Copy(readers, f.choices(defaultSettings, &f.defaults))
	readers["database"] = f.values(nil, func(url string) error { f.Database = url; return nil })
	for i := range sections {
		sections[i].node = &yaml.Node{Tag: "!!null"}
		readers[sections[i].name] = func(_, node *yaml.Node) error { sections[i].node = node; return nil }
	}
	if err := f.read(root, readers); err != nil {
		return nil, err
	}
	for _, section := range sections {
		if err := f.eachKey(section.node, nil, section.read); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// defaultSettings can stand at the top of a configuration, for every document type.
var defaultSettings = settingsNamed("bulk-size", "batch-size", "batch-timeout")

// choices returns readers that collect settings, to be laid over others.
func (f *File) choices(settings []Setting, given *Given) keys {
	readers := keys{}
	for _, s := range settings {
		readers[s.YAMLKey()] = s.reader(f, nil, func(text string) error { return given.Add(s, text) })
	}
	return readers
}

// Briefest returns the shortest time for which ids or changes are kept.
func (f *File) Briefest() time.Duration {
	briefest := f.KeepKeys
	for _, d := range f.Documents {
		briefest = min(briefest, d.KeepFeed)
	}
	return briefest
}
