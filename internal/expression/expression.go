// Package expression evaluates --where and --set. The syntax is that of
// expr-lang; the operators are replaced by ones that keep numbers exact and
// read a CSV file's text as the number or truth value that it stands for.
package expression

import (
	"fmt"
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

// Compile checks and prepares an expression.
func Compile(source string) (*Program, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("the expression %q cannot be read: %s", source, firstLine(err))
	}
	r := rewriter{source: []rune(source)}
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
	if err != nil {
		message, _, _ := strings.Cut(firstLine(err), " (1:")
		return nil, fmt.Errorf("%s", message)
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
	return nil, 0, fmt.Errorf("%v is not a value for a column", result)
}
