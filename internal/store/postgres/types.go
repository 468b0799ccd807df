package postgres

import (
	"cmp"

	"github.com/rowdock/rowdock/internal/value"
)

// catalogTypes are rows of pg_type, by oid.
type catalogTypes map[uint32]catalogType

type catalogType struct {
	Name, SQL, Default string
	Builtin, NotNull   bool
	Base, Element      uint32
	Modifier           int
	Labels             []string
}

// resolve looks through domains. It returns the base type with its modifier,
// and what the domains on the way add.
func (types catalogTypes) resolve(oid uint32, modifier int) (base catalogType, baseModifier int, domain catalogType) {
	for base = types[oid]; base.Base != 0; base = types[base.Base] {
		domain.NotNull, domain.Default = domain.NotNull || base.NotNull, cmp.Or(domain.Default, base.Default)
		modifier = max(modifier, base.Modifier)
	}
	return base, modifier, domain
}

var builtin = map[string]value.Type{
	"bool":        {Kind: value.Bool},
	"int2":        {Kind: value.Int, Bits: 16},
	"int4":        {Kind: value.Int, Bits: 32},
	"int8":        {Kind: value.Int},
	"float4":      {Kind: value.Float, Bits: 32, NonFinite: true},
	"float8":      {Kind: value.Float, NonFinite: true},
	"numeric":     {Kind: value.Decimal, NonFinite: true},
	"text":        {Kind: value.Text},
	"varchar":     {Kind: value.Text},
	"bpchar":      {Kind: value.Text},
	"name":        {Kind: value.Text, MaxBytes: 63},
	"char":        {Kind: value.Text, MaxBytes: 1},
	"bytea":       {Kind: value.Bytes},
	"date":        {Kind: value.Date, NonFinite: true},
	"time":        {Kind: value.Time, Scale: 6},
	"timestamp":   {Kind: value.Timestamp, Scale: 6, NonFinite: true},
	"timestamptz": {Kind: value.Instant, Scale: 6, NonFinite: true},
	"uuid":        {Kind: value.UUID},
	"json":        {Kind: value.JSON},
	"jsonb":       {Kind: value.JSON, Parsed: true},
}

func (types catalogTypes) valueType(oid uint32, modifier int) value.Type {
	base, modifier, _ := types.resolve(oid, modifier)
	t, known := builtin[base.Name]
	switch {
	case base.Labels != nil:
		return value.Type{Kind: value.Enum, Labels: base.Labels}
	case base.Element != 0:
		element := types.valueType(base.Element, modifier)
		return value.Type{Kind: value.Array, Elem: &element}
	case base.Name == "citext":
		return value.Type{Kind: value.Text}
	case !known || !base.Builtin:
		return value.Type{Kind: value.Other}
	case modifier < 0:
		return t
	}
	const header = 4 // is added to the modifiers of types of varying size
	switch t.Kind {
	case value.Text:
		t.Length = modifier - header
	case value.Decimal: // the scale is a signed number of 11 bits
		t.Precision, t.Scale = (modifier-header)>>16, ((modifier-header)&0x7ff^1024)-1024
	default:
		t.Scale = modifier
	}
	return t
}

// inexact reports whether values of the type can be equal though their bytes differ.
func (c catalogType) inexact(t value.Type) bool {
	return c.Name == "bpchar" || c.Name == "citext" || t.Kind == value.JSON || t.Kind == value.Array || t.Kind == value.Other
}
