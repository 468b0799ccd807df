// Package mode keeps the processing modes, by which an operator closes the
// door for one source or for all.
package mode

import (
	"errors"
	"slices"
	"strings"
)

// Mode says what becomes of a source's documents.
type Mode string

// The modes.
const (
	Open    Mode = "OPEN"
	Defer   Mode = "CLOSED_DEFER"
	Discard Mode = "CLOSED_NOERROR"
	Refuse  Mode = "CLOSED_ERROR"
)

// All lists the modes.
var All = []Mode{Open, Defer, Discard, Refuse}

// System stands for all sources.
const System = "SYSTEM"

// Parse reads a mode in any letter case.
func Parse(text string) (Mode, error) {
	if m := Mode(strings.ToUpper(text)); slices.Contains(All, m) {
		return m, nil
	}
	return "", errors.New("give OPEN, CLOSED_DEFER, CLOSED_NOERROR or CLOSED_ERROR")
}

// Ruling is the mode that holds for a source, and where that comes from.
type Ruling struct {
	Mode Mode   `json:"mode"`
	From Origin `json:"from"`
}

// Origin is where a ruling comes from.
type Origin string

// The origins.
const (
	FromSource  Origin = "source"
	FromSystem  Origin = "system"
	FromDefault Origin = "default"
)

// rule decides between the modes that are set, which are empty if not.
func rule(own, system, otherwise Mode) Ruling {
	switch {
	case own != "" && (system == "" || system == Open):
		return Ruling{own, FromSource}
	case system != "":
		return Ruling{system, FromSystem}
	}
	return Ruling{otherwise, FromDefault}
}
