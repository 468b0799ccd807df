package config

import (
	"errors"
	"time"
	_ "time/tzdata" // so that the host's zone files never matter

	"github.com/rowdock/rowdock/internal/format"
)

// reading are the settings that say how an input and its values are spelled.
var reading = []Setting{
	{"format", "NAME", "", choicesOf(format.Names, ", ") + " (default: by the file's name or first bytes)", OneLoad,
		oneOf(format.Names, func(l *Load) *format.Name { return &l.Reading.Format })},
	{"max-record-size", "SIZE", "64MiB", "the longest record", AnyRetry,
		size(1<<30, func(l *Load) *int { return &l.Reading.MaxRecordSize })},
	{"timezone", "ZONE", "UTC", "the zone of times without an offset, where a column needs an instant", AnyRetry,
		parsed(parseZone, func(l *Load) *string { return &l.Timezone })},
}

func parseZone(name string) (string, error) {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return "", errors.New("give a zone such as UTC or Europe/Berlin")
	}
	return name, nil
}
