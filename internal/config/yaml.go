package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rowdock/rowdock/internal/document"
)

func (f *File) mistake(node *yaml.Node, format string, args ...any) error {
	return document.Mistaken("", "%s line %d: %s", f.Path, node.Line, fmt.Sprintf(format, args...))
}

// parse returns the file's one YAML document, which is null in an empty file.
func (f *File) parse(data []byte) (*yaml.Node, error) {
	root := &yaml.Node{Tag: "!!null"}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case err == io.EOF:
			return root, nil
		case err != nil:
			return nil, document.Mistaken("", "%s: %v", f.Path, err)
		case next.Content[0].Tag == "!!null":
		case root.Tag != "!!null":
			return nil, f.mistake(&next, "a second YAML document starts here; remove the ---")
		default:
			root = next.Content[0]
		}
	}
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

// reader takes the value of one key.
type reader func(key, node *yaml.Node) error

// keys are the readers of a mapping.
type keys map[string]reader

// read walks a mapping.
func (f *File) read(node *yaml.Node, readers keys) error {
	return f.eachKey(node, slices.Sorted(maps.Keys(readers)), func(key, node *yaml.Node) error { return readers[key.Value](key, node) })
}

// reader is File.values, but refuses a list where only its last item would count.
func (o Option[S]) reader(f *File, lines lines, take func(text string) error) reader {
	return func(key, node *yaml.Node) error {
		if items := node.Content; node.Kind == yaml.SequenceNode && len(items) > 1 && items[0].Value != items[1].Value {
			var both, second S
			err := errors.Join(o.Set(&both, items[0].Value), o.Set(&both, items[1].Value), o.Set(&second, items[1].Value))
			if err == nil && reflect.DeepEqual(both, second) {
				return f.mistake(node, "write a single value here")
			}
		}
		return f.values(lines, take)(key, node)
	}
}

// keysOf returns readers that set options in s. lines may be nil.
func keysOf[S any](f *File, options []Option[S], s *S, lines lines) keys {
	readers := keys{}
	for _, o := range options {
		readers[o.YAMLKey()] = o.reader(f, lines, func(text string) error { return o.Set(s, text) })
	}
	return readers
}

// lines holds where each word first stands.
type lines map[string]int

func (l lines) note(word string, node *yaml.Node) {
	if l != nil {
		l[word] = cmp.Or(l[word], node.Line)
	}
}

// values returns the reader of a value, a list of values, or a mapping of columns to values.
func (f *File) values(lines lines, take func(text string) error) reader {
	return func(key, node *yaml.Node) error {
		set := func(prefix string, node *yaml.Node) error {
			text, err := f.scalar(node)
			if lines.note(text, node); err != nil {
				return err
			}
			if err := take(prefix + text); err != nil {
				return f.mistake(node, "%s: %s is not valid: %v", key.Value, shown(key, node), err)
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
				lines.note(column.Value, column)
				return set(column.Value+"=", node)
			})
		}
		// As text, a token of null would be one that anybody can guess.
		if node.Tag == "!!null" && node.Value != "" && key.Value != "null" {
			return f.mistake(node, "%s has no value; give one or leave it out, and put the word %s in quotes", key.Value, node.Value)
		}
		return set("", node)
	}
}

var secrets = regexp.MustCompile(`token|secret|password|url|brokers`)

// shown quotes a value as it was typed, without what the environment put in, unless it may be a secret.
func shown(key, node *yaml.Node) string {
	if secrets.MatchString(key.Value) {
		return "the value"
	}
	return strconv.Quote(resolve(node).Value)
}

// section returns the reader of a mapping of options, of which some are required. access may be nil.
func section[S any](f *File, options []Option[S], into **S, access func(*S) *Access, required ...string) reader {
	return func(key, node *yaml.Node) error {
		s := defaults(options)
		readers := keysOf(f, options, &s, nil)
		if *into = &s; access != nil {
			maps.Copy(readers, keysOf(f, accessOptions, access(&s), nil))
		}
		if err := f.read(node, readers); err != nil {
			return err
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if value, _ := f.scalar(pair[1]); value != "" || len(resolve(pair[1]).Content) > 0 {
				required = slices.DeleteFunc(required, func(name string) bool { return name == pair[0].Value })
			}
		}
		if len(required) > 0 {
			return f.mistake(key, "%s needs %s", key.Value, strings.Join(required, " and "))
		}
		return nil
	}
}
