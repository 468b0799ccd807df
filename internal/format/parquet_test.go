package format_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/rowdock/rowdock/internal/format"
)

func parquetOf[T any](t testing.TB, rows ...T) string {
	var out strings.Builder
	must(t, parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(700), parquet.PageBufferSize(1024)))
	return out.String()
}

type logical struct {
	Amount int32            `parquet:"amount,decimal(3:9)"`
	Wide   [2]byte          `parquet:"wide,decimal(4:4)"`
	Millis int64            `parquet:"millis,timestamp(millisecond)"`
	Nanos  int64            `parquet:"nanos,timestamp(nanosecond)"`
	Old    deprecated.Int96 `parquet:"old"`
	Local  int64            `parquet:"local,timestamp(microsecond:local)"`
	Day    int32            `parquet:"day,date"`
	Clock  int32            `parquet:"clock,time(millisecond)"`
	Big    uint64           `parquet:"big"`
	ID     [16]byte         `parquet:"id,uuid"`
	Small  float32          `parquet:"small"`
	Odd    float64          `parquet:"odd"`
	Empty  string           `parquet:"empty"`
	Null   *string          `parquet:"null"`
}

type line struct {
	SKU  string  `parquet:"sku" json:"sku"`
	Lots []int32 `parquet:"lots,list" json:"lots"`
}

type order struct {
	Note  string           `parquet:"note"`
	Lines []line           `parquet:"lines,list"`
	Tags  map[int32]string `parquet:"tags"`
	First *line            `parquet:"first"`
	Bare  []bool           `parquet:"bare"`
}

var fullOrder = order{"a\"\n", []line{{"x", []int32{1, 2}}, {"y", nil}}, map[int32]string{7: "v"}, &line{SKU: "z"}, []bool{true, false}}

func TestParquet(t *testing.T) {
	var orders []order
	var want []string
	for i := range 1000 {
		orders = append(orders, fullOrder, order{Note: fmt.Sprint(i)})
		want = append(want,
			"note=a\"\n"+` lines=[{"sku":"x","lots":[1,2]},{"sku":"y","lots":[]}] tags={"7":"v"} first={"sku":"z","lots":[]} bare=[true,false]`,
			fmt.Sprintf("note=%d lines=[] tags={} first=∅ bare=[]", i))
	}
	nested := parquetOf(t, orders...)
	run(t, "t.parquet", []example{
		{name: "nested, over pages and row groups", content: nested, want: want},
		{name: "cut off", content: nested[:len(nested)/2], err: "not a whole Parquet file"},
		{name: "a damaged page", content: strings.ReplaceAll(parquetOf(t, line{SKU: "bolt"}), "bolt", "boat"), err: "checksum"},
		{name: "floats that JSON lacks", content: parquetOf(t, struct{ F []float64 }{[]float64{math.NaN(), math.Inf(-1), 1}}), want: list(`F=["NaN","-Infinity",1.0]`)},
		{name: "no rows", content: parquetOf[order](t)},
		{name: "logical types", content: parquetOf(t, logical{
			-40250, [2]byte{0xff, 0xfb}, 1767225600000, 1767225600000000000, deprecated.Int96{0, 0, 2461042}, -1, 20454, 45_296_500,
			math.MaxUint64, [16]byte{15: 1}, 1.1, math.NaN(), "", nil,
		}), want: list("amount=-40.250 wide=-0.0005 millis=2026-01-01T00:00:00Z nanos=2026-01-01T00:00:00Z old=2026-01-01T00:00:00Z " +
			"local=1969-12-31T23:59:59.999999 day=2026-01-01 clock=12:34:56.5 big=18446744073709551615 " +
			"id=00000000-0000-0000-0000-000000000001 small=1.1 odd=NaN empty= null=∅")},
	})
}

// FuzzParquetNesting lets the library take orders apart into columns, for ours to put together again.
func FuzzParquetNesting(f *testing.F) {
	f.Add([]byte{0, 1, 2, 3, 7, 30, 200, 255})
	f.Fuzz(func(t *testing.T, shapes []byte) {
		var orders []order
		var want []string
		for i, shape := range shapes[:min(len(shapes), 50)] {
			o := order{Lines: []line{}}
			for n := range shape % 4 {
				o.Lines = append(o.Lines, line{fmt.Sprint(i), slices.Repeat([]int32{int32(n)}, int(shape>>(2*n+2)%4))})
			}
			lines, err := json.Marshal(o.Lines)
			must(t, err)
			orders, want = append(orders, o), append(want, fmt.Sprintf("note= lines=%s tags={} first=∅ bare=[]", lines))
		}
		if got := readEveryWay(t, "t.parquet", parquetOf(t, orders...), format.Options{}); !slices.Equal(got.records, want) {
			t.Fatalf("got %q, %v; want %q", got.records, got.err, want)
		}
	})
}
