package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rowdock/rowdock/internal/testdb"
)

// A tally counts the faults that have struck, and that Rowdock has then got through.
type tally struct {
	mu      sync.Mutex
	struck  map[string]map[string]int // by fault and store; 0 where it has only missed
	missed  []string
	records int
}

func (t *tally) add(fault string, c cell, n int) {
	if t.struck == nil {
		t.struck = map[string]map[string]int{}
	}
	if t.struck[fault] == nil {
		t.struck[fault] = map[string]int{}
	}
	t.struck[fault][c.store] += n
}

func (t *tally) count(fault string, c cell) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.add(fault, c, 1)
}

func (t *tally) countMiss(fault string, c cell) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.add(fault, c, 0)
	t.missed = append(t.missed, fmt.Sprintf("%s in %s", fault, c))
}

func (t *tally) countRecords(n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.records += n
}

// neverStruck lists the faults that were tried, and missed every time.
func (t *tally) neverStruck() (faults []string) {
	for fault, stores := range t.struck {
		if slices.Max(slices.Collect(maps.Values(stores))) == 0 {
			faults = append(faults, fault)
		}
	}
	return faults
}

// markdown is the counts as a table.
func (t *tally) markdown() (text string, total int) {
	stores := testdb.Kinds()
	text = "| Fault | " + strings.Join(stores, " | ") + " |\n| --- |" + strings.Repeat(" ---: |", len(stores)) + "\n"
	for _, fault := range slices.Sorted(maps.Keys(t.struck)) {
		text += "| " + fault + " |"
		for _, store := range stores {
			if n, tried := t.struck[fault][store]; tried {
				text, total = text+fmt.Sprint(" ", n), total+n
			}
			text += " |"
		}
		text += "\n"
	}
	return text, total
}
