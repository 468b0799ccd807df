package config

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/mode"
	"github.com/rowdock/rowdock/internal/webhook"
)

// Source is a system that sends or reads documents.
type Source struct {
	Name        string
	Token       string
	Webhook     *webhook.Verifier
	Write, Read []string // document types; Read also names queries

	IDField            string
	DefersWhenDown     bool
	SeparateConnection bool

	Subscription

	// Given are its own settings, which win over a document type's.
	Given Given
}

// sourceOptions are those that a source has beside sourceSettings.
var sourceOptions = []Option[Source]{
	{Name: "token", Arg: "SECRET", Help: "the bearer token by which the source is known", Set: parsed(parseToken, func(s *Source) *string { return &s.Token })},
	{Name: "write", Arg: "TYPES", Help: "the document types that it may post", Set: names(func(s *Source) *[]string { return &s.Write })},
	{Name: "read", Arg: "NAMES", Help: "the document types and queries that it may read", Set: names(func(s *Source) *[]string { return &s.Read })},
	{Name: "id-field", Arg: "PATH", Help: "the field that identifies a record, so that a repeat is skipped", Set: text(func(s *Source) *string { return &s.IDField })},
	{Name: "when-down", Arg: "refuse|defer", Default: "refuse", Help: "what becomes of a posted document while the database is down",
		Set: parsed(parseWhenDown, func(s *Source) *bool { return &s.DefersWhenDown })},
	{Name: "separate-connection", Help: "keep one of max_handlers for this source alone", Set: onOff(func(s *Source) *bool { return &s.SeparateConnection })},
}

// sourceSettings are the settings of a document type that a source can override.
var sourceSettings = slices.Concat(settingsNamed("on-error", "max-rejects", "exception-table", "pre-commit"), defaultSettings, reading)

// hook is what a configuration says of a webhook.
type hook struct {
	Scheme  webhook.Scheme
	Secrets []string
}

// hookOptions are the settings under a source's webhook.
var hookOptions = []Option[hook]{
	{Name: "scheme", Arg: choicesOf(webhook.Schemes, "|"), Help: "how requests are signed", Set: oneOf(webhook.Schemes, func(h *hook) *webhook.Scheme { return &h.Scheme })},
	{Name: "secret", Arg: "SECRET", Help: "the signing secret, or a list of them while it is being changed", Set: func(h *hook, secret string) error {
		h.Secrets = append(h.Secrets, secret)
		return nil
	}},
}

func parseToken(token string) (string, error) {
	if token == "" {
		return "", errors.New("it is empty")
	}
	return token, nil
}

func parseWhenDown(text string) (defers bool, err error) {
	if text != "refuse" && text != "defer" {
		return false, errors.New("give refuse or defer")
	}
	return text == "defer", nil
}

var sourceName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.:-]*$`)

// CheckSourceName refuses a name that would not be plain in a log, a URL and a file name.
func CheckSourceName(name string) error {
	if !sourceName.MatchString(name) || utf8.RuneCountInString(name) > 63 || name == mode.System {
		return errors.New("a source's name is up to 63 letters, digits and _.:- and is not " + mode.System)
	}
	return nil
}

func (f *File) readSource(name, node *yaml.Node) error {
	if err := CheckSourceName(name.Value); err != nil {
		return f.mistake(name, "%q: %v", name.Value, err)
	}
	s, words := &Source{Name: name.Value}, lines{}
	readers := keysOf(f, sourceOptions, s, words)
	maps.Copy(readers, f.choices(sourceSettings, &s.Given))
	maps.Copy(readers, f.subscriptionKeys(&s.Subscription, words))
	readers["webhook"] = func(key, node *yaml.Node) (err error) {
		var given hook
		if err := f.read(node, keysOf(f, hookOptions, &given, nil)); err != nil {
			return err
		}
		if s.Webhook, err = webhook.New(given.Scheme, given.Secrets); err != nil {
			return f.mistake(key, "webhook: %v", err)
		}
		return nil
	}
	if err := f.read(node, readers); err != nil {
		return err
	}
	if err := f.checkNames(s, words); err != nil {
		return err
	}
	for _, other := range f.Sources {
		if s.Token != "" && s.Token == other.Token {
			return f.mistake(name, "%s has the token of %s; give each source its own", s.Name, other.Name)
		}
	}
	f.Sources[s.Name] = s
	return f.completeSubscription(s, name)
}

// checkNames finds a name that leads nowhere. Without document types, any name may be a table's.
func (f *File) checkNames(s *Source, words lines) error {
	types := f.Names()
	for i, name := range slices.Concat(s.Write, s.Documents, s.Read) {
		valid := types
		if i >= len(s.Write)+len(s.Documents) {
			valid = slices.AppendSeq(slices.Clone(types), maps.Keys(f.Queries))
		}
		if len(types) > 0 && !slices.Contains(valid, name) {
			return f.mistake(&yaml.Node{Line: words[name]}, "there is no document type %q; did you mean %s?", name, document.Nearest(name, valid))
		}
	}
	return nil
}

// Settings returns those by which the source's records of a type are written.
func (s *Source) Settings(d *Document) Load {
	l := s.over(s.Given.Over(d.Load))
	l.Children = inherited(&l.Type, "")
	return l
}

// Source returns the source of a name. One that is not configured has no settings and no rights.
func (f *File) Source(name string) *Source {
	if s := f.Sources[name]; s != nil {
		return s
	}
	return &Source{Name: name}
}

// SettingsOf is Settings by name, if there is such a document type.
func (f *File) SettingsOf(source, document string) (Load, bool) {
	if d := f.Documents[document]; d != nil {
		return f.Source(source).Settings(d), true
	}
	return Load{}, false
}
