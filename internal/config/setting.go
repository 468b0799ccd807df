package config

import (
	"slices"
)

// Option is one thing that users can set in an S.
type Option[S any] struct {
	Name    string // as a flag
	Arg     string // what its value is called in the help; empty for a switch
	Default string
	Help    string
	Scope   Scope
	Set     func(s *S, text string) error
	// Replace, if not nil, lays what was given over another value where Set
	// would not do: it adds to a list, for one, and reads a file again.
	Replace func(s, given *S)
}

// Setting is an option of a load.
type Setting = Option[Load]

// Scope says where a setting can be given.
type Scope uint8

// Each scope is wider than the one before.
const (
	OneRun   Scope = iota // on the command line
	OneLoad               // also in a document type
	AnyRetry              // also when retrying rejects
	AnyTable              // also in a document type's children
)

// Settings are all the settings of a load.
var Settings = slices.Concat(writing, reading, committing)

// Choices are options in the order in which they were given, to lay over others.
type Choices[S any] []func(*S)

// Given are the choices for a load.
type Given = Choices[Load]

// Add checks an option's value, and keeps it.
func (c *Choices[S]) Add(o Option[S], text string) error {
	given := c.Over(*new(S))
	if err := o.Set(&given, text); err != nil {
		return err
	}
	choose := func(s *S) { _ = o.Set(s, text) } // just checked
	if o.Replace != nil {
		choose = func(s *S) { o.Replace(s, &given) }
	}
	*c = append(*c, choose)
	return nil
}

// Over returns s with the choices made.
func (c Choices[S]) Over(s S) S {
	for _, set := range c {
		set(&s)
	}
	return s
}

// defaults returns an S with each option at its default.
func defaults[S any](options []Option[S]) (s S) {
	for _, o := range options {
		if o.Default != "" {
			if err := o.Set(&s, o.Default); err != nil {
				panic(err)
			}
		}
	}
	return s
}

func settingsNamed(names ...string) []Setting { return named(Settings, names) }

// ServerOptionsNamed picks some of ServerOptions.
func ServerOptionsNamed(names ...string) []Option[Server] { return named(ServerOptions, names) }

func named[S any](options []Option[S], names []string) []Option[S] {
	return where(options, func(o Option[S]) bool { return slices.Contains(names, o.Name) })
}

func where[S any](options []Option[S], wanted func(Option[S]) bool) []Option[S] {
	return slices.DeleteFunc(slices.Clone(options), func(o Option[S]) bool { return !wanted(o) })
}
