package debezium

import (
	"errors"
	"testing"
)

func typed(schema, value string) []byte {
	return []byte(`{"schema":{"type":"struct","fields":[{"field":"after","type":"struct","fields":[{"field":"v",` + schema + `}]}]},` +
		`"payload":{"op":"c","after":{"v":` + value + `}}}`)
}

func TestLogicalTypes(t *testing.T) {
	const scaled = `"name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}`
	var d Decoder
	for _, c := range []struct{ schema, value, want string }{
		{`"type":"int64"`, `9007199254740995`, `9007199254740995`},
		{`"name":"io.debezium.time.Date"`, `-1`, `"1969-12-31"`},
		{`"name":"io.debezium.time.Date"`, `null`, `null`},
		{`"name":"io.debezium.time.MicroTime"`, `3723000500`, `"01:02:03.0005"`},
		{`"name":"io.debezium.time.Time"`, `36000000`, `"10:00:00"`},
		{`"name":"io.debezium.time.MicroDuration"`, `-90000000000`, `"-25:00:00"`},
		{`"name":"io.debezium.time.MicroTimestamp"`, `1529507596945104`, `"2018-06-20T15:13:16.945104"`},
		{`"name":"io.debezium.time.Timestamp"`, `-1`, `"1969-12-31T23:59:59.999"`},
		{`"name":"io.debezium.time.ZonedTimestamp"`, `"2025-05-06T03:30:00Z"`, `"2025-05-06T03:30:00Z"`},
		{scaled, `"MDk="`, `123.45`},
		{scaled, `"z8c="`, `-123.45`},
		{scaled, `"AQAAAAAAAAAA"`, `184467440737095516.16`},
		{scaled, `1.50`, `1.50`},
		{`"name":"io.debezium.data.VariableScaleDecimal"`, `{"scale":-2,"value":"BQ=="}`, `500`},
		{`"name":"io.debezium.data.Json"`, `"{\"k\":1}"`, `{"k":1}`},
		{`"name":"io.debezium.data.Bits","parameters":{"length":"10"}`, `"AQE="`, `"0100000001"`},
		{`"type":"bytes"`, `"AP8="`, `"\\x00ff"`},
		{`"type":"array","items":{"name":"io.debezium.time.Date"}`, `[0,null]`, `["1970-01-01",null]`},
	} {
		if change, err := d.Decode(typed(c.schema, c.value)); err != nil || string(change.Row) != `{"v":`+c.want+`}` {
			t.Errorf("%s as %s: got %s, %v; want %s", c.value, c.schema, change.Row, err, c.want)
		}
	}
}

func TestPlaceholdersAreLeftOut(t *testing.T) {
	for _, value := range []string{`"__debezium_unavailable_value"`, `"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="`, `[ "__debezium_unavailable_value" ]`} {
		if change, err := new(Decoder).Decode(typed(`"name":"io.debezium.data.Json"`, value)); err != nil || string(change.Row) != "{}" {
			t.Errorf("%s: got %s, %v", value, change.Row, err)
		}
	}
}

func TestABadEventIsNoUnknownType(t *testing.T) {
	for _, body := range [][]byte{typed(`"name":"io.debezium.time.Date"`, `"x"`), typed(`"type":"bytes"`, `"!"`), []byte(`{"op":"d"}`), []byte(`[1]`), []byte(`{"op":`), {}} {
		_, err := new(Decoder).Decode(body)
		if _, unknown := errors.AsType[Undecodable](err); err == nil || unknown {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
