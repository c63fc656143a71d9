// Package formula reads arithmetic over named planes, and computes it a plane at a time.
package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// Limits on a formula, which docs/limits.md states.
const (
	MaxLength = 4096 // bytes
	MaxDepth  = 200  // operations within each other
)

// Formula is a parsed expression.
type Formula struct {
	// Names are its operands, each once, in the order of their first use.
	Names []string
	root  *node
	nodes int
}

// node is an operand, a constant, or an operation on other nodes.
type node struct {
	operation *operation
	arguments []*node
	operand   int // a place in Names, or -1
	constant  float64
}

// Parse reads a formula. An error says where in the text the fault lies.
func Parse(text string) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the formula has %d characters, more than the limit of %d", len(text), MaxLength)
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the formula is empty")
	}
	// The parser would take the rest of the line for a comment.
	if at := strings.Index(text, "//"); at >= 0 {
		return nil, fmt.Errorf("at character %d: // is no operator; write floor(a / b)", at+1)
	}
	tree, err := parser.Parse(text)
	if problem, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("at character %d: %s", problem.From+1, problem.Message)
	} else if err != nil {
		return nil, err
	}
	f := &Formula{}
	if f.root, err = f.convert(tree.Node, 0); err != nil {
		return nil, err
	}
	if len(f.Names) == 0 {
		return nil, errors.New("the formula uses no band")
	}
	return f, nil
}

func (f *Formula) convert(from ast.Node, depth int) (*node, error) {
	if depth > MaxDepth {
		return nil, fmt.Errorf("the formula is nested deeper than the limit of %d", MaxDepth)
	}
	// The parser reads a < b < c as a < b and b < c, so each such level doubles what lies within it.
	if f.nodes++; f.nodes > 2*MaxLength {
		return nil, errors.New("the formula chains too many comparisons within each other; join them with and")
	}
	var name string
	var arguments []ast.Node
	switch n := from.(type) {
	case *ast.IntegerNode:
		return &node{operand: -1, constant: float64(n.Value)}, nil
	case *ast.FloatNode:
		return &node{operand: -1, constant: n.Value}, nil
	case *ast.IdentifierNode:
		return f.operand(n.Value), nil
	case *ast.StringNode: // a name that is no identifier
		return f.operand(n.Value), nil
	case *ast.UnaryNode:
		name, arguments = n.Operator, []ast.Node{n.Node}
	case *ast.BinaryNode:
		name, arguments = n.Operator, []ast.Node{n.Left, n.Right}
	case *ast.ConditionalNode:
		name, arguments = "where", []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.BuiltinNode:
		name, arguments = n.Name, n.Arguments
	case *ast.CallNode:
		if function, isNamed := n.Callee.(*ast.IdentifierNode); isNamed {
			name, arguments = function.Value, n.Arguments
		}
	}
	if name == "" {
		return nil, fmt.Errorf("at character %d: this is not arithmetic", from.Location().From+1)
	}
	result := &node{operand: -1}
	var err error
	if result.operation, err = lookUp(name, len(arguments)); err != nil {
		return nil, fmt.Errorf("at character %d: %w", from.Location().From+1, err)
	}
	for _, argument := range arguments {
		converted, err := f.convert(argument, depth+1)
		if err != nil {
			return nil, err
		}
		result.arguments = append(result.arguments, converted)
	}
	return result, nil
}

func (f *Formula) operand(name string) *node {
	if !slices.Contains(f.Names, name) {
		f.Names = append(f.Names, name)
	}
	return &node{operand: slices.Index(f.Names, name)}
}
