package main

import (
	"fmt"
	"strings"
)

// A record adds an amount to an account. Within the account the amount is a hexadecimal
// digit of its own, so that even a sum tells how often each record has taken effect.
type record struct {
	n    int
	flaw string // the code of its reject, if it is bad

	unsure bool // its sender could neither learn what became of it nor send it again
}

const (
	perAccount = 12
	digitBits  = 4

	// marker is in every record, and in nothing else that goes to the database.
	marker = "rec-"
)

// The flaws, which the database, the conversion and the parser find.
const (
	breaksCheck = "check"
	wrongType   = "type"
	malformed   = "malformed"
)

func (r record) account() int { return r.n / perAccount }

func (r record) amount() int64 { return 1 << (r.n % perAccount * digitBits) }

func (r record) note() string { return fmt.Sprint(marker, r.n) }

func (r record) spelledAmount() string {
	switch r.flaw {
	case breaksCheck:
		return fmt.Sprint(-1 << 60)
	case wrongType:
		return `"many"`
	}
	return fmt.Sprint(r.amount())
}

func (r record) json() string {
	text := fmt.Sprintf(`{"account":%d,"amount":%s,"note":%q`, r.account(), r.spelledAmount(), r.note())
	if r.flaw == malformed {
		return text
	}
	return text + "}"
}

const csvHeader = "account,amount,note\n"

func (r record) csv() string {
	text := fmt.Sprintf("%d,%s,%s", r.account(), r.spelledAmount(), r.note())
	if r.flaw == malformed {
		return text + ",surplus"
	}
	return text
}

// A lot is the records that are handed over together.
type lot []record

func (l lot) name() string { return fmt.Sprint("lot", l[0].n) }

func (l lot) lines(spell func(record) string) string {
	var text strings.Builder
	for _, r := range l {
		text.WriteString(spell(r) + "\n")
	}
	return text.String()
}

// counts are what Rowdock says of a file or a request.
type counts struct{ Read, Written, Rejected int }

func (l lot) counts() counts {
	c := counts{Read: len(l)}
	for _, r := range l {
		if r.flaw == "" {
			c.Written++
		}
	}
	c.Rejected = c.Read - c.Written
	return c
}
