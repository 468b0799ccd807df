package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// plurals are the YAML keys of flags that are given once for each column.
var plurals = map[string]string{"map": "fields", "constant": "constants"}

// YAMLKey is the option's name in a configuration.
func (o Option[S]) YAMLKey() string {
	return cmp.Or(plurals[o.Name], strings.ReplaceAll(o.Name, "-", "_"))
}

// flagInText finds a flag and the word after it, or else text in quotes, which is the user's own.
var flagInText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B--([a-z][a-z-]*)(?: ([\w-]+))?`)

// usualValues are those that messages suggest beside an option's Words.
var usualValues = regexp.MustCompile(`^(\d+|point|comma|dmy|unlimited)$`)

// InKeys words a message for those who set a configuration's keys rather than flags: --extra add becomes `extra: add`.
func InKeys(message string) string {
	if !strings.Contains(message, "--") { // as in most rejects
		return message
	}
	return flagInText.ReplaceAllStringFunc(message, func(found string) string {
		parts := flagInText.FindStringSubmatch(found)
		name, next := parts[1], parts[2]
		setting := named(typeSettings, []string{name})
		switch {
		case len(setting) == 0:
			return found
		case slices.Contains(setting[0].Words(), next) || usualValues.MatchString(next):
			return "`" + setting[0].YAMLKey() + ": " + next + "`"
		}
		return "`" + setting[0].YAMLKey() + "`" + strings.TrimPrefix(found, "--"+name)
	})
}
