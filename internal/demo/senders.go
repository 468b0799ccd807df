package demo

import (
	"fmt"
	"time"
)

// A sender is a made-up system. Its records follow from their numbers, and every so many of them are bad.
type sender struct {
	source, table, contentType string
	header                     string
	usual                      float64 // records in a request
	record                     func(n int, now time.Time) string
}

var senders = []sender{
	{"shop", "orders", "application/x-ndjson", "", 20, order},
	{"warehouse", "shipments", "text/csv", "id,depot,parcels,sent_on\n", 6, shipment},
	{"sensors", "readings", "application/x-ndjson", "", 60, reading},
}

func pick(n int, choices ...string) string { return choices[n%len(choices)] }

func order(n int, now time.Time) string {
	id, qty := n, fmt.Sprint(1+n%9)
	switch {
	case n%19 == 0:
		qty = pick(n, `"many"`, `"2 boxes"`, "1.5")
	case n%47 == 0:
		qty = "0"
	case n%71 == 0:
		id--
	}
	return fmt.Sprintf(`{"id":%d,"country":%q,"sku":"%05d","qty":%s,"placed_at":%q}`, id, pick(n, "DE", "PT", "NL", "PL"), 1+n*37%500, qty, now.Format(time.RFC3339))
}

func shipment(n int, now time.Time) string {
	day := now.Format(time.DateOnly)
	if n%13 == 0 {
		day = pick(n, "tomorrow", now.Format("2006")+"-02-30")
	}
	return fmt.Sprintf("%d,%s,%d,%s", n, pick(n, "north", "harbour", "airport"), 1+n%12, day)
}

func reading(n int, now time.Time) string {
	celsius := fmt.Sprintf("%.1f", 2+float64(n*7%40)/10)
	if n%401 == 0 {
		celsius = "null"
	}
	return fmt.Sprintf(`{"sensor":"fridge-%d","celsius":%s,"taken_at":%q}`, 1+n%8, celsius, now.Format(time.RFC3339))
}

// catalogue is a file, with one stray comma.
func catalogue() string {
	text := "sku,name,price\n"
	for n := 1; n <= 500; n++ {
		name := fmt.Sprintf("%s %d mm", pick(n, "Hose clamp", "Wood screw", "Masking tape"), 4+n%40)
		if n == 321 {
			name = "Tape measure, 5 m"
		}
		text += fmt.Sprintf("%05d,%s,%d.%02d\n", n, name, n%20, n*13%100)
	}
	return text
}
