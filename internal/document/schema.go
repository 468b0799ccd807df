package document

import (
	"slices"
	"strings"

	"github.com/rowdock/rowdock/internal/store"
	"github.com/rowdock/rowdock/internal/value"
)

// Schema is a JSON Schema, as far as documents need one.
type Schema struct {
	Type       []string           `json:"type,omitempty"`
	Format     string             `json:"format,omitempty"`
	MaxLength  int                `json:"maxLength,omitempty"`
	Enum       []*string          `json:"enum,omitempty"`
	Items      *Schema            `json:"items,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	Required   []string           `json:"required,omitempty"`
}

var (
	jsonTypes   = map[value.Kind]string{value.Bool: "boolean", value.Int: "integer", value.Float: "number", value.Decimal: "number", value.Array: "array"}
	jsonFormats = map[value.Kind]string{value.Date: "date", value.Instant: "date-time", value.UUID: "uuid"}
)

func schemaOf(c *store.Column) *Schema {
	t := c.Type
	if t.Kind == value.JSON || t.Kind == value.Any {
		return &Schema{}
	}
	s := &Schema{Type: []string{"string"}, Format: jsonFormats[t.Kind], MaxLength: t.Length}
	if name := jsonTypes[t.Kind]; name != "" {
		s.Type[0] = name
	}
	for i := range t.Labels {
		s.Enum = append(s.Enum, &t.Labels[i])
	}
	if t.Kind == value.Array {
		s.Items = schemaOf(&store.Column{Type: *t.Elem})
	}
	if !c.NotNull {
		if s.Type = append(s.Type, "null"); s.Enum != nil {
			s.Enum = append(s.Enum, nil)
		}
	}
	return s
}

func objectSchema() *Schema {
	return &Schema{Type: []string{"object"}, Properties: map[string]*Schema{}}
}

// put gives a schema a member at a path.
func (s *Schema) put(path []string, member *Schema, required bool) {
	name := path[0]
	if required && !slices.Contains(s.Required, name) {
		s.Required = append(s.Required, name)
	}
	if len(path) == 1 {
		s.Properties[name] = member
		return
	}
	if s.Properties[name] == nil || s.Properties[name].Properties == nil {
		s.Properties[name] = objectSchema()
	}
	s.Properties[name].put(path[1:], member, required)
}

// DocumentSchema describes a document as it is read: every column, and the lists of children.
func (p *Plan) DocumentSchema() *Schema {
	s := objectSchema()
	for _, c := range p.Table.Columns {
		s.put([]string{c.Name}, schemaOf(c), true)
	}
	for _, child := range p.Children {
		s.put([]string{child.Field}, &Schema{Type: []string{"array"}, Items: child.DocumentSchema()}, true)
	}
	return s
}

// RecordSchema describes a record in its plainest spelling. Others are taken too.
func (p *Plan) RecordSchema() *Schema {
	s := objectSchema()
	inserts := p.OpField == "" && (p.Op == Insert || p.Op == InsertNew)
	for _, c := range p.Table.Columns {
		path := []string{c.Name}
		if n := slices.Index(p.targets, c); n >= 0 {
			path = strings.Split(p.computed.sources[n].path, ".")
		}
		if c.Generated || path[0] == "" || path[0][0] == '$' || p.Join != nil && slices.Contains(p.Join.Columns, c) {
			continue
		}
		s.put(path, schemaOf(c), !c.Defaulted() && (inserts && c.NotNull || slices.Contains(p.Key, c)))
	}
	if p.OpField != "" {
		s.put(strings.Split(p.OpField, "."), &Schema{Type: []string{"string", "integer"}}, true)
	}
	for _, child := range p.Children {
		s.put(strings.Split(child.Field, "."), &Schema{Type: []string{"array"}, Items: child.RecordSchema()}, false)
	}
	return s
}
