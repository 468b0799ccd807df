package expression

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/shopspring/decimal"

	"github.com/rowdock/rowdock/internal/value"
)

// rewriter turns fields, numbers and operators into calls of this package's functions.
type rewriter struct {
	source  []rune
	reading func(path string) value.Reading
	paths   []string
	err     error
}

func call(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

func (r *rewriter) rewrite(node ast.Node) ast.Node {
	if path, ok := pathOf(node); ok {
		r.paths = append(r.paths, path)
		return call("#field", &ast.IdentifierNode{Value: "Record"}, &ast.ConstantNode{Value: newReader(path, r.reading(path))})
	}
	switch n := node.(type) {
	case *ast.IdentifierNode: // null, as SQL and JSON spell nil
		return &ast.NilNode{}
	case *ast.NilNode, *ast.BoolNode:
		return n
	case *ast.StringNode:
		written := field{[]byte(n.Value), value.Quoted, newReader("", value.Reading{Zone: r.reading("").Zone})}
		if _, err := moment(written); err == nil && isoDate.MatchString(n.Value) {
			return &ast.ConstantNode{Value: written}
		}
		return n
	case *ast.IntegerNode:
		return &ast.ConstantNode{Value: decimal.NewFromInt(int64(n.Value))}
	case *ast.FloatNode: // from its spelling, which the parser has rounded
		exact, err := number(strings.ReplaceAll(string(r.source[n.Location().From:n.Location().To]), "_", ""))
		if err != nil {
			r.fail("has a number that is too long")
		}
		return &ast.ConstantNode{Value: exact}
	case *ast.ArrayNode:
		return &ast.ArrayNode{Nodes: r.all(n.Nodes)}
	case *ast.ConditionalNode:
		return &ast.ConditionalNode{Cond: r.condition(n.Cond), Exp1: r.rewrite(n.Exp1), Exp2: r.rewrite(n.Exp2)}
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			return &ast.UnaryNode{Operator: "!", Node: r.condition(n.Node)}
		}
		return call("#"+n.Operator, &ast.ConstantNode{Value: decimal.New(0, 0)}, r.rewrite(n.Node))
	case *ast.BinaryNode:
		switch n.Operator {
		case "and", "&&", "or", "||":
			return &ast.BinaryNode{Operator: n.Operator, Left: r.condition(n.Left), Right: r.condition(n.Right)}
		case "matches":
			return call("#matches", r.rewrite(n.Left), r.pattern(n.Right))
		case "+":
			if is[*ast.StringNode](n.Left) || is[*ast.StringNode](n.Right) {
				r.fail("adds text; join texts with concat(a, b)")
			}
		case "??":
			return &ast.BinaryNode{Operator: n.Operator, Left: call("#same", r.rewrite(n.Left)), Right: r.rewrite(n.Right)}
		}
		return r.call("#"+n.Operator, n.Left, n.Right)
	case *ast.BuiltinNode:
		return r.call(n.Name, n.Arguments...)
	case *ast.CallNode:
		return r.call(n.Callee.String(), n.Arguments...)
	}
	r.fail("has %s, which is not supported", node)
	return node
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

func (r *rewriter) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

func (r *rewriter) pattern(node ast.Node) ast.Node {
	if !is[*ast.StringNode](node) {
		r.fail("needs a pattern in quotes after matches")
		return node
	}
	pattern, err := regexp.Compile(node.(*ast.StringNode).Value)
	if err != nil {
		r.fail("has a pattern that is not valid: %v", err)
	}
	return &ast.ConstantNode{Value: pattern}
}

func (r *rewriter) condition(node ast.Node) ast.Node { return call("#truth", r.rewrite(node)) }

func (r *rewriter) all(nodes []ast.Node) (rewritten []ast.Node) {
	for _, node := range nodes {
		rewritten = append(rewritten, r.rewrite(node))
	}
	return rewritten
}

func (r *rewriter) call(name string, args ...ast.Node) ast.Node {
	f, ok := functions[name]
	switch {
	case !ok:
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool { return name[0] == '#' })
		r.fail("uses %s, which is not supported; the functions are %s", strings.TrimPrefix(name, "#"), strings.Join(names, ", "))
	case len(args) < f.least || len(args) > f.most:
		r.fail("gives %s the wrong number of arguments", name)
	}
	return call(name, r.all(args)...)
}

// pathOf reads a name with its members, such as customer.id or tags[0].
func pathOf(node ast.Node) (path string, ok bool) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value, n.Value != "null" && n.Value != "NULL"
	case *ast.ChainNode:
		return pathOf(n.Node)
	case *ast.MemberNode:
		path, ok = pathOf(n.Node)
		switch member := n.Property.(type) {
		case *ast.StringNode:
			return path + "." + member.Value, ok
		case *ast.IntegerNode:
			return path + "." + strconv.Itoa(member.Value), ok
		}
	}
	return "", false
}
