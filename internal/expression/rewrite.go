package expression

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/shopspring/decimal"
)

// rewriter turns fields, numbers and operators into calls of this package's functions.
type rewriter struct {
	source []rune
	paths  []string
	err    error
}

func call(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

func (r *rewriter) rewrite(node ast.Node) ast.Node {
	if path, ok := pathOf(node); ok {
		r.paths = append(r.paths, path)
		return call("#field", &ast.IdentifierNode{Value: "Record"}, &ast.StringNode{Value: path})
	}
	switch n := node.(type) {
	case *ast.IdentifierNode: // null, as SQL and JSON spell nil
		return &ast.NilNode{}
	case *ast.NilNode, *ast.BoolNode, *ast.StringNode:
		return n
	case *ast.IntegerNode:
		return &ast.ConstantNode{Value: decimal.NewFromInt(int64(n.Value))}
	case *ast.FloatNode: // from its spelling, which the parser has rounded
		exact, err := decimal.NewFromString(strings.ReplaceAll(string(r.source[n.Location().From:n.Location().To]), "_", ""))
		r.err = cmp.Or(r.err, err)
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
		case "??":
			return &ast.BinaryNode{Operator: n.Operator, Left: call("#same", r.rewrite(n.Left)), Right: r.rewrite(n.Right)}
		}
		return r.call("#"+n.Operator, n.Left, n.Right)
	case *ast.BuiltinNode:
		return r.call(n.Name, n.Arguments...)
	case *ast.CallNode:
		return r.call(n.Callee.String(), n.Arguments...)
	}
	r.err = cmp.Or(r.err, fmt.Errorf("has %s, which is not supported", node))
	return node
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
		r.err = cmp.Or(r.err, fmt.Errorf("uses %s, which is not supported; the functions are %s", strings.TrimPrefix(name, "#"), strings.Join(names, ", ")))
	case len(args) < f.least || len(args) > f.most:
		r.err = cmp.Or(r.err, fmt.Errorf("gives %s %d arguments", name, len(args)))
	}
	return call(name, r.all(args)...)
}

// pathOf reads a name with its members, such as customer.id or tags[0].
func pathOf(node ast.Node) (path string, ok bool) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value, n.Value != "null"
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
