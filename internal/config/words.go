package config

import (
	"regexp"
	"strings"

	"github.com/rowdock/rowdock/internal/document"
	"github.com/rowdock/rowdock/internal/format"
	"github.com/rowdock/rowdock/internal/mode"
)

// longChoices are those that would not fit in an option's Arg.
var longChoices = map[string]string{"op": choicesOf(document.Ops, "|"), "format": choicesOf(format.Names, "|"), "default-mode": choicesOf(mode.All, "|")}

var shortChoices = regexp.MustCompile(`^[a-z-]+(\|[a-z-]+)+$`)

// Words lists an option's values, if it takes one of a few.
func (o Option[S]) Words() []string {
	if long := longChoices[o.Name]; long != "" {
		return strings.Split(long, "|")
	} else if shortChoices.MatchString(o.Arg) {
		return strings.Split(o.Arg, "|")
	}
	return nil
}
