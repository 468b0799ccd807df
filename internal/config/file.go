package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/rowdock/rowdock/internal/document"
)

// File is a rowdock.yaml.
type File struct {
	Path      string
	Database  string
	Documents map[string]*Document
}

// Document is a named document type.
type Document struct {
	Load
	path  string
	line  int
	lines map[string]int // where each word in it first stands
}

// Locate adds the line to a mistake that is about something in the document type.
func (d *Document) Locate(err error) error {
	mistake, ok := errors.AsType[*document.Mistake](err)
	if !ok {
		return err
	}
	return fmt.Errorf("%s line %d: %w", d.path, cmp.Or(d.lines[mistake.About], d.line), err)
}

// Mentions reports whether an error is about something in the document type.
func (d *Document) Mentions(err error) bool {
	mistake, ok := errors.AsType[*document.Mistake](err)
	return ok && mistake.About != "" && d.lines[mistake.About] != 0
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
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, document.Mistaken("", "%s: %v", path, err)
	}
	f := &File{Path: path, Documents: map[string]*Document{}}
	if len(root.Content) == 0 {
		return f, nil
	}
	return f, f.eachKey(root.Content[0], []string{"database", "documents"}, func(key, node *yaml.Node) (err error) {
		if key.Value == "database" {
			f.Database, err = f.scalar(node)
			return err
		}
		return f.eachKey(node, nil, func(name, node *yaml.Node) error {
			d := &Document{Load: Default(), path: path, line: name.Line, lines: map[string]int{}}
			d.Table, d.Create, f.Documents[name.Value] = name.Value, CreateNever, d
			if err := f.readType(d, &d.Load, node, 0); err != nil {
				return err
			}
			return d.Locate(d.Complete())
		})
	})
}

func (f *File) mistake(node *yaml.Node, format string, args ...any) error {
	return document.Mistaken("", "%s line %d: %s", f.Path, node.Line, fmt.Sprintf(format, args...))
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// eachKey walks a mapping whose keys are among valid, unless that is nil.
func (f *File) eachKey(node *yaml.Node, valid []string, do func(key, node *yaml.Node) error) error {
	if node = resolve(node); node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return f.mistake(node, "write name: value pairs here")
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if valid != nil && !slices.Contains(valid, key.Value) {
			return f.mistake(key, "there is no setting %q here; did you mean %s?", key.Value, document.Nearest(key.Value, valid))
		} else if seen[key.Value] {
			return f.mistake(key, "%s is given twice; keep one", key.Value)
		}
		seen[key.Value] = true
		if err := do(key, resolve(pair[1])); err != nil {
			return err
		}
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{(\w+)\}`)

// scalar reads one value, with ${NAME} replaced from the environment.
func (f *File) scalar(node *yaml.Node) (text string, err error) {
	if node = resolve(node); node.Kind != yaml.ScalarNode {
		return "", f.mistake(node, "write a single value here")
	}
	return variable.ReplaceAllStringFunc(node.Value, func(use string) string {
		value, set := os.LookupEnv(use[2 : len(use)-1])
		if !set {
			err = f.mistake(node, "%s is not set in the environment", use)
		}
		return value
	}), err
}

// plurals are the YAML keys of flags that are given once for each column.
var plurals = map[string]string{"map": "fields", "constant": "constants"}

// maxDepth also ends an alias that contains itself.
const maxDepth = 32

func (f *File) readType(d *Document, l *Load, node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return f.mistake(node, "children are nested more than %d deep", maxDepth)
	}
	settings := map[string]Setting{}
	for _, s := range Settings {
		if s.Scope == AnyTable || s.Scope != OneRun && depth == 0 || s.Name == "table" || s.Name == "create" && depth == 0 {
			settings[cmp.Or(plurals[s.Name], s.Key())] = s
		}
	}
	if depth > 0 {
		settings["join"] = Setting{Name: "join", Set: names(func(l *Load) *[]string { return &l.Join })}
	}
	return f.eachKey(node, append(slices.Sorted(maps.Keys(settings)), "children"), func(key, node *yaml.Node) error {
		if key.Value != "children" {
			return f.readSetting(d, l, settings[key.Value], key, node)
		}
		return f.eachKey(node, nil, func(field, node *yaml.Node) error {
			child := &Load{Type: document.Type{Table: field.Value, Op: document.Insert}}
			l.Children = append(l.Children, document.Child{Field: field.Value, Type: &child.Type})
			d.note(field.Value, field)
			return f.readType(d, child, node, depth+1)
		})
	})
}

func (d *Document) note(word string, node *yaml.Node) {
	d.lines[word] = cmp.Or(d.lines[word], node.Line)
}

// readSetting takes a value, a list of values, or a mapping of columns to values.
func (f *File) readSetting(d *Document, l *Load, s Setting, key, node *yaml.Node) error {
	set := func(prefix string, node *yaml.Node) error {
		text, err := f.scalar(node)
		if d.note(text, node); err != nil {
			return err
		}
		if err := s.Set(l, prefix+text); err != nil {
			return f.mistake(node, "%s: %q is not valid: %v", key.Value, text, err)
		}
		return nil
	}
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			if err := set("", item); err != nil {
				return err
			}
		}
		return nil
	case yaml.MappingNode:
		return f.eachKey(node, nil, func(column, node *yaml.Node) error {
			d.note(column.Value, column)
			return set(column.Value+"=", node)
		})
	}
	return set("", node)
}
