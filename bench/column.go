package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// A value is one field of a generated record. The zero value is NULL.
type value struct {
	text string
	// weight is a number that SQL can work out from the stored value. Summed
	// over a table, it shows whether a loader stored what the file held.
	weight int64
}

func number(n int64) value { return value{strconv.FormatInt(n, 10), n} }

func text(s string) value { return value{s, int64(len([]rune(s)))} }

// A kind is a column type.
type kind struct {
	bare bool // written without quotes in JSON
	in   map[string]sqlType
}

// A sqlType is a kind in one store.
type sqlType struct {
	name   string
	weight string // the expression for a value's weight, with %s for the column
}

func newKind(bare bool, postgres, sqlite, mysql sqlType) kind {
	return kind{bare, map[string]sqlType{"postgres": postgres, "sqlite": sqlite, "mysql": mysql}}
}

var (
	bigints   = newKind(true, sqlType{"bigint", "%s"}, sqlType{"integer", "%s"}, sqlType{"bigint", "%s"})
	integers  = newKind(true, sqlType{"integer", "%s"}, sqlType{"integer", "%s"}, sqlType{"integer", "%s"})
	decimals  = newKind(true, sqlType{"numeric(10,2)", "%s * 100"}, sqlType{"numeric", "round(%s * 100)"}, sqlType{"decimal(10,2)", "%s * 100"})
	booleans  = newKind(true, sqlType{"boolean", "%s::int"}, sqlType{"boolean", "%s IN (1, 'true')"}, sqlType{"boolean", "%s"})
	texts     = newKind(false, sqlType{"text", "length(%s)"}, sqlType{"text", "length(%s)"}, sqlType{"varchar(100)", "char_length(%s)"})
	longTexts = newKind(false, texts.in["postgres"], texts.in["sqlite"], sqlType{"mediumtext", "char_length(%s)"})
	instants  = newKind(false, sqlType{"timestamptz", "extract(epoch FROM %s)"}, sqlType{"timestamp", "unixepoch(%s)"}, sqlType{"datetime", "to_seconds(%s) - to_seconds(19700101)"})
	dates     = newKind(false, sqlType{"date", "extract(epoch FROM %s)"}, sqlType{"date", "unixepoch(%s)"}, sqlType{"date", "to_seconds(%s) - to_seconds(19700101)"})
	uuids     = newKind(false, sqlType{"uuid", "ascii(%s::text)"}, sqlType{"text", "unicode(%s)"}, sqlType{"char(36)", "ascii(%s)"})
)

type column struct {
	name string
	kind kind
	draw func(*rand.Rand) value
}

func between(low, high int64) func(*rand.Rand) value {
	return func(r *rand.Rand) value { return number(low + r.Int64N(high-low+1)) }
}

func oneOf(choices ...string) func(*rand.Rand) value {
	return func(r *rand.Rand) value { return text(choices[r.IntN(len(choices))]) }
}

// sometimes makes a value NULL in the given percentage of records.
func sometimes(nulls int, draw func(*rand.Rand) value) func(*rand.Rand) value {
	return func(r *rand.Rand) value {
		if r.IntN(100) < nulls {
			return value{}
		}
		return draw(r)
	}
}

func price(r *rand.Rand) value {
	cents := r.Int64N(100_000)
	return value{fmt.Sprintf("%d.%02d", cents/100, cents%100), cents}
}

func yesOrNo(r *rand.Rand) value {
	n := r.Int64N(2)
	return value{strconv.FormatBool(n == 1), n}
}

// moment draws times from five years, in steps of the given size.
func moment(step time.Duration, layout string) func(*rand.Rand) value {
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	return func(r *rand.Rand) value {
		t := start.Add(time.Duration(r.Int64N(int64(5 * 365 * 24 * time.Hour)))).Truncate(step)
		return value{t.Format(layout), t.Unix()}
	}
}

func uuid(r *rand.Rand) value {
	a, b := r.Uint64(), r.Uint64()
	s := fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1))
	return value{s, int64(s[0])}
}

var vocabulary = strings.Fields(`the parcel was left at reception after two calls, and signed for
	by Zoë with a note about 12" pipe fittings which arrived late although packed well in spring`)

// prose draws about the given number of words, with commas and quotes among them.
func prose(words int) func(*rand.Rand) value {
	return func(r *rand.Rand) value {
		parts := make([]string, words/2+r.IntN(words)+1)
		for i := range parts {
			parts[i] = vocabulary[r.IntN(len(vocabulary))]
		}
		return text(strings.Join(parts, " "))
	}
}

// pages draws prose of just under the given number of bytes.
func pages(bytes int) func(*rand.Rand) value {
	return func(r *rand.Rand) value {
		var all strings.Builder
		for all.Len() < bytes-20 {
			all.WriteString(vocabulary[r.IntN(len(vocabulary))] + " ")
		}
		return text(all.String() + "end")
	}
}
