package main

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A target is a table to which records go, in one of the two ways in which a repeat would do harm unnoticed.
type target struct {
	table string
	adds  bool // to each account's one row; else each record is a row, and the table has no key
}

func (g target) definition() string {
	key := map[bool]string{true: " PRIMARY KEY"}[g.adds]
	return fmt.Sprintf("CREATE TABLE %s (account integer%s, amount bigint NOT NULL, note varchar(40), CHECK (amount >= 0))", g.table, key)
}

func (g target) flags() []string {
	if g.adds {
		return []string{"--table", g.table, "--op", "upsert", "--add", "amount"}
	}
	return []string{"--table", g.table}
}

func (g target) documentType(settings ...string) string {
	if g.adds {
		settings = append(settings, "op: upsert", "add: {amount: amount}")
	}
	return g.table + ": {" + strings.Join(settings, ", ") + "}"
}

// awaitsRetry is the code of the rejects that are made on purpose, to be retried.
const awaitsRetry = "extra_field"

func (g target) rejects() string {
	return fmt.Sprintf("rowdock_rejects WHERE target_table = '%[1]s' OR target_table LIKE '%%.%[1]s'", g.table)
}

// settled counts the records that have taken effect. An amount's digits add up to its remainder by 15.
func (g target) settled(db *sql.DB) (n int, err error) {
	err = db.QueryRow(fmt.Sprintf("SELECT coalesce(sum(amount %% 15), 0) + (SELECT count(CASE WHEN closed_at IS NULL AND code <> '%s' THEN 1 END) FROM %s) FROM %s",
		awaitsRetry, g.rejects(), g.table)).Scan(&n)
	return n, err
}

// A finding lists, under each kind of harm, the records that have suffered it.
type finding map[string][]string

// The kinds of harm.
const (
	lost       = "lost"
	doubled    = "doubled"
	invented   = "invented"
	misjudged  = "wrongly rejected"
	unrejected = "written though bad"
)

func (f finding) note(harm string, what string) { f[harm] = append(f[harm], what) }

func (f finding) Error() string {
	var parts []string
	for _, harm := range slices.Sorted(maps.Keys(f)) {
		parts = append(parts, fmt.Sprintf("%d %s: %s", len(f[harm]), harm, strings.Join(f[harm][:min(len(f[harm]), 5)], ", ")))
	}
	return strings.Join(parts, "; ")
}

// check compares the table and its rejects with all records that were offered, as they were spelled. Any difference is a finding.
func (g target) check(db *sql.DB, offered []record, spell func(record) string) error {
	a := audit{offered: offered, effects: make([]int, len(offered)), found: finding{}}
	readRows := map[bool]func(*sql.Rows) error{true: a.total, false: a.row}[g.adds]
	err := errors.Join(
		eachRow(db, "SELECT account, amount, note FROM "+g.table, readRows),
		eachRow(db, "SELECT raw, code, message, closed_at IS NULL FROM "+g.rejects(), func(row *sql.Rows) error { return a.reject(row, spell) }))
	if err != nil {
		return err
	}
	for n, effects := range a.effects {
		if effects == 0 && !offered[n].unsure {
			a.found.note(lost, offered[n].note())
		} else if effects > 1 {
			a.found.note(doubled, offered[n].note())
		}
	}
	if len(a.found) > 0 {
		return a.found
	}
	return nil
}

func eachRow(db *sql.DB, query string, read func(*sql.Rows) error) error {
	rows, err := db.Query(query)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = read(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}

// An audit counts how often each record has taken effect.
type audit struct {
	offered []record
	effects []int
	found   finding
}

// named finds the record whose note is in a text.
func (a *audit) named(text string) (record, bool) {
	_, digits, _ := strings.Cut(text, marker)
	n, err := strconv.Atoi(digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789"))])
	if err != nil || n >= len(a.offered) {
		return record{}, false
	}
	return a.offered[n], true
}

func (a *audit) written(r record, times int) {
	if a.effects[r.n] += times; times > 0 && r.flaw != "" {
		a.found.note(unrejected, r.note())
	}
}

type row struct {
	account int
	amount  int64
	note    string
}

func (a *audit) row(rows *sql.Rows) error {
	var got row
	err := rows.Scan(&got.account, &got.amount, &got.note)
	if r, known := a.named(got.note); known && got == (row{r.account(), r.amount(), r.note()}) {
		a.written(r, 1)
	} else {
		a.found.note(invented, fmt.Sprint("row ", got))
	}
	return err
}

func (a *audit) total(rows *sql.Rows) error {
	var got row
	err := rows.Scan(&got.account, &got.amount, &got.note)
	rest := got.amount
	for n := got.account * perAccount; n >= 0 && n < min(len(a.offered), (got.account+1)*perAccount); n++ {
		a.written(a.offered[n], int(rest&(1<<digitBits-1)))
		rest >>= digitBits
	}
	if last, known := a.named(got.note); rest != 0 || !known || last.account() != got.account {
		a.found.note(invented, fmt.Sprint("row ", got))
	}
	return err
}

func (a *audit) reject(rows *sql.Rows, spell func(record) string) error {
	var raw, code, message string
	var open bool
	err := rows.Scan(&raw, &code, &message, &open)
	r, known := a.named(raw)
	switch {
	case !known || strings.TrimSpace(raw) != spell(r):
		a.found.note(invented, fmt.Sprintf("reject %q", raw))
	case code == awaitsRetry: // its effect is what the retry makes of it
	case code != r.flaw || !open:
		a.found.note(misjudged, fmt.Sprintf("%s (%s: %s)", r.note(), code, message))
		fallthrough
	default:
		a.effects[r.n]++
	}
	return err
}
