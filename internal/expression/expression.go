// Package expression evaluates --where and --set. The syntax is that of
// expr-lang; the operators are replaced by ones that keep numbers exact and
// read a CSV file's text as the number or truth value that it stands for.
package expression

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
	"github.com/shopspring/decimal"

	"github.com/rowdock/rowdock/internal/value"
)

// Record is what an expression reads. A missing field has the form Nothing.
type Record interface {
	Lookup(path string) ([]byte, value.Form)
}

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	code  *vm.Program
	paths []string
}

type environment struct{ Record Record }

// Compile checks and prepares an expression. reading says how the text at a path is spelled.
func Compile(source string, reading func(path string) value.Reading) (*Program, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("the expression %q cannot be read: %s%s", source, firstLine(err), hint(source))
	}
	r := rewriter{source: []rune(source), reading: reading}
	node := r.rewrite(tree.Node)
	if r.err != nil {
		return nil, fmt.Errorf("the expression %q %w", source, r.err)
	}
	options := []expr.Option{expr.Env(environment{}), expr.DisableAllBuiltins(), expr.Patch(replacement{node})}
	for name, f := range functions {
		options = append(options, expr.Function(name, func(args ...any) (any, error) { return f.call(args) }))
	}
	code, err := expr.Compile("nil", options...)
	if err != nil {
		return nil, fmt.Errorf("the expression %q is not valid: %s", source, firstLine(err))
	}
	return &Program{code, r.paths}, nil
}

var likeSQL = regexp.MustCompile(`[^=!<>]=[^=]|<>|\b(AND|OR|NOT|IN|(?i:is|like|between))\b|\bin *\(`)

// hint helps whoever has written SQL.
func hint(source string) string {
	if !likeSQL.MatchString(source) {
		return ""
	}
	return `; it is not SQL, so write for example: a == 1 and b != null or not (c in ["x", "y"])`
}

// replacement puts the rewritten tree in the place of a one-node program.
type replacement struct{ node ast.Node }

func (r replacement) Visit(node *ast.Node) { *node = r.node }

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// Paths lists the fields and variables that the expression reads.
func (p *Program) Paths() []string { return p.paths }

func (p *Program) run(r Record) (any, error) {
	result, err := expr.Run(p.code, environment{r})
	if failure, ok := errors.AsType[ValueError](err); ok {
		return nil, failure
	} else if err != nil {
		message, _, _ := strings.Cut(firstLine(err), " (1:")
		return nil, errors.New(message)
	}
	return result, nil
}

// Test evaluates a condition. Null counts as false.
func (p *Program) Test(r Record) (bool, error) {
	result, err := p.run(r)
	if err != nil {
		return false, err
	}
	return truth(result)
}

// Value evaluates the expression as a field.
func (p *Program) Value(r Record) ([]byte, value.Form, error) {
	result, err := p.run(r)
	switch v := result.(type) {
	case nil:
		return nil, value.Nothing, err
	case field:
		return v.text, v.form, nil
	case decimal.Decimal:
		return []byte(text(v)), value.Number, nil
	case bool:
		return strconv.AppendBool(nil, v), value.Boolean, nil
	case string:
		return []byte(v), value.Quoted, nil
	}
	return nil, 0, errors.New("a list is not a value for a column")
}
