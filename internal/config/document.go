package config

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/ledger"
	"github.com/rowdock/rowdock/internal/store"
)

// Document is a named document type.
type Document struct {
	Load
	Name      string
	Publish   bool
	KeepFeed  time.Duration
	PublishTo Outlets

	path  string
	line  int
	lines lines
}

// documentOptions are those that a document type has beside a load's.
var documentOptions = []Option[Document]{
	{Name: "publish", Help: "keep a feed of the table's changes, for subscriptions", Set: onOff(func(d *Document) *bool { return &d.Publish })},
	{Name: "keep-feed", Arg: "TIME", Default: "7d", Help: "how long the feed keeps a change", Set: parsed(ParseDuration, func(d *Document) *time.Duration { return &d.KeepFeed })},
}

// Locate tells a mistake in the document type by its line, and by keys rather than flags.
func (d *Document) Locate(err error) error {
	mistake, ok := errors.AsType[*document.Mistake](err)
	if !ok || d.line == 0 {
		return err
	}
	return document.Mistaken(mistake.About, "%s line %d: %s", d.path, cmp.Or(d.lines[mistake.About], d.line), InKeys(err.Error()))
}

// Mentions reports whether an error is about something in the document type.
func (d *Document) Mentions(err error) bool {
	mistake, ok := errors.AsType[*document.Mistake](err)
	return ok && mistake.About != "" && d.lines[mistake.About] != 0
}

// TableType returns the document type of a table that has no other.
func (f *File) TableType(name string) *Document {
	d := defaults(documentOptions)
	d.Load, d.Name, d.path, d.lines = f.defaults.Over(Default()), name, f.Path, lines{}
	d.Table, d.Create = store.Name{Table: name}.String(), CreateNever
	return &d
}

func (f *File) readDocument(name, node *yaml.Node) error {
	d := f.TableType(name.Value)
	d.Table, d.line, f.Documents[d.Name] = d.Name, name.Line, d
	if err := f.readType(d, &d.Load, node, 0); err != nil {
		return err
	}
	d.Publish = d.Publish || d.PublishTo != Outlets{}
	if table := store.ParseName(d.Table).Table; ledger.Owns(table) {
		return f.mistake(name, "%s is one of Rowdock's own tables, which hold no documents", table)
	}
	return d.Locate(d.Complete())
}

// maxDepth also ends an alias that contains itself.
const maxDepth = 32

// The settings of a document type, and those of a child in one.
var (
	typeSettings  = where(Settings, func(s Setting) bool { return s.Scope >= OneLoad || s.Name == "create" })
	childSettings = append(where(Settings, func(s Setting) bool { return s.Scope == AnyTable || s.Name == "table" }), Setting{
		Name: "join", Arg: "COLUMNS", Help: "the foreign key to the parent, if there are several", Set: names(func(l *Load) *[]string { return &l.Join }),
	})
)

func (f *File) readType(d *Document, l *Load, node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return f.mistake(node, "children are nested more than %d deep", maxDepth)
	}
	readers := keysOf(f, childSettings, l, d.lines)
	if depth == 0 {
		readers = keysOf(f, typeSettings, l, d.lines)
		maps.Copy(readers, keysOf(f, documentOptions, d, nil))
		readers["publish_to"] = f.outletsReader(d)
	}
	readers["children"] = func(_, node *yaml.Node) error {
		return f.eachKey(node, nil, func(field, node *yaml.Node) error {
			child := &Load{Type: document.Type{Table: field.Value, Op: document.Insert}}
			l.Children = append(l.Children, document.Child{Field: field.Value, Type: &child.Type})
			d.lines.note(field.Value, field)
			return f.readType(d, child, node, depth+1)
		})
	}
	return f.read(node, readers)
}
