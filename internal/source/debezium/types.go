package debezium

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"
)

const (
	connect = "org.apache.kafka.connect.data."
	times   = "io.debezium.time."
	data    = "io.debezium.data."
)

// asTheyAre are the logical types whose JSON is already their usual spelling.
var asTheyAre = []string{
	"", times + "ZonedTimestamp", times + "ZonedTime", times + "IsoDate", times + "IsoTime", times + "IsoTimestamp", times + "Interval", times + "Year",
	data + "Uuid", data + "Enum", data + "EnumSet", data + "Xml", data + "Ltree", data + "Tsvector", data + "FloatVector", data + "DoubleVector",
}

// counts are the logical types that count some unit.
var counts = map[string]func(n int64) string{
	times + "Date": date, connect + "Date": date,
	times + "Time": clock(time.Millisecond), connect + "Time": clock(time.Millisecond),
	times + "MicroTime": clock(time.Microsecond), times + "NanoTime": clock(time.Nanosecond),
	times + "Timestamp": timestamp(time.UnixMilli), connect + "Timestamp": timestamp(time.UnixMilli),
	times + "MicroTimestamp": timestamp(time.UnixMicro), times + "NanoTimestamp": timestamp(func(n int64) time.Time { return time.Unix(0, n) }),
	times + "MicroDuration": clock(time.Microsecond), times + "NanoDuration": clock(time.Nanosecond),
}

func date(days int64) string {
	return time.Unix(0, 0).UTC().AddDate(0, 0, int(days)).Format(time.DateOnly)
}

// clock spells a time of day, or a span, which may be negative or longer than a day.
func clock(unit time.Duration) func(int64) string {
	return func(n int64) string {
		sign, perSecond := "", int64(time.Second/unit)
		if n < 0 {
			sign, n = "-", -n
		}
		seconds := n / perSecond
		text := fmt.Sprintf("%s%02d:%02d:%02d.%09d", sign, seconds/3600, seconds/60%60, seconds%60, n%perSecond*int64(unit))
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
}

// timestamp spells a time without a zone, which Debezium counts as if it were in UTC.
func timestamp(from func(int64) time.Time) func(int64) string {
	return func(n int64) string {
		switch n { // as the PostgreSQL connector sends them
		case 9223372036825200000:
			return "infinity"
		case -9223372036832400000:
			return "-infinity"
		}
		return from(n).UTC().Format("2006-01-02T15:04:05.999999999")
	}
}

// append appends a value in the spelling that a column of its type reads.
func (s *schema) append(dst []byte, v jsontext.Value) ([]byte, error) {
	switch {
	case s == nil || null(v):
	case counts[s.Name] != nil:
		n, err := strconv.ParseInt(string(v), 10, 64)
		if err != nil {
			return dst, fmt.Errorf("a %s must be a whole number", s.Name)
		}
		return appendString(dst, counts[s.Name](n)), nil
	case s.Name == connect+"Decimal" && v.Kind() == '0': // decimal.format=NUMERIC
	case s.Name == connect+"Decimal", s.Name == data+"VariableScaleDecimal":
		return s.appendDecimal(dst, v)
	case s.Name == data+"Json":
		var text string
		if err := json.Unmarshal(v, &text); err != nil || !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
			return dst, fmt.Errorf("a %s must be JSON in a string", s.Name)
		}
		return append(dst, text...), nil
	case s.Name == data+"Bits", s.Type == "bytes" && s.Name == "":
		return s.appendBytes(dst, v)
	case !slices.Contains(asTheyAre, s.Name):
		return dst, Undecodable{Type: s.Name}
	case s.Type == "struct" && v.Kind() == '{':
		return s.appendStruct(dst, v)
	case s.Type == "array" && v.Kind() == '[':
		dst = append(dst, '[')
		err := each(v, func(_ string, item jsontext.Value) (err error) {
			dst, err = s.Items.append(separate(dst), item)
			return err
		})
		return append(dst, ']'), err
	}
	return append(dst, v...), nil
}

// appendDecimal decodes a big-endian two's complement and its scale.
func (s *schema) appendDecimal(dst []byte, v jsontext.Value) ([]byte, error) {
	var number struct {
		Scale int16  `json:"scale"`
		Value []byte `json:"value"`
	}
	var err error
	if s.Name == data+"VariableScaleDecimal" {
		err = json.Unmarshal(v, &number)
	} else if err = json.Unmarshal(v, &number.Value); err == nil {
		err = json.Unmarshal([]byte(s.Parameters["scale"]), &number.Scale)
	}
	if err != nil || len(number.Value) == 0 {
		return dst, fmt.Errorf("a %s must be base64 with a scale", s.Name)
	}
	n := new(big.Int).SetBytes(number.Value)
	if number.Value[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(number.Value))))
	}
	scale := int32(number.Scale)
	return append(dst, decimal.NewFromBigInt(n, -scale).StringFixed(max(0, scale))...), nil
}

func (s *schema) appendBytes(dst []byte, v jsontext.Value) ([]byte, error) {
	var raw []byte
	if err := json.Unmarshal(v, &raw); err != nil {
		return dst, fmt.Errorf("bytes must be base64: %w", err)
	} else if s.Name == "" {
		return appendString(dst, `\x`+hex.EncodeToString(raw)), nil
	}
	slices.Reverse(raw)
	length, _ := strconv.ParseInt(s.Parameters["length"], 10, 16) // of bits that vary freely it is too large to be one
	if length == 1<<15-1 {
		length = 0
	}
	return appendString(dst, fmt.Sprintf("%0*b", length, new(big.Int).SetBytes(raw))), nil
}
