package golang

import (
	"strconv"

	"github.com/dave/jennifer/jen"
)

// condition is a Go boolean expression that folds its constants and knows where it needs parentheses.
type condition struct {
	// expression is nil for a constant.
	expression *jen.Statement
	value      bool
	// operator is the && or || at the top of the expression, if any, and operands are what it joins.
	operator string
	operands []condition
	// equality is set where the expression compares something with a constant by == or !=.
	equality equality
}

// equality is the source of the subject, the operator, and the one spelling of the constant's value.
type equality struct{ subject, operator, value string }

func constant(value bool) condition { return condition{value: value} }

func plain(expression *jen.Statement) condition { return condition{expression: expression} }

// call returns a boolean call or variable, negated unless want is set.
func call(expression *jen.Statement, want bool) condition {
	if want {
		return plain(expression)
	}
	return plain(jen.Op("!").Add(expression))
}

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// compare returns the comparison, or its opposite unless want is set.
func compare(x jen.Code, operator string, y jen.Code, want bool) condition {
	if !want {
		operator = opposites[operator]
	}
	return plain(jen.Add(x).Op(operator).Add(y))
}

// compareConstant is compare for a y that spells the value.
func compareConstant(x *jen.Statement, operator string, y jen.Code, value string, want bool) condition {
	c := compare(x, operator, y, want)
	if operator == "==" {
		if c.equality = (equality{x.GoString(), operator, value}); !want {
			c.equality.operator = "!="
		}
	}
	return c
}

func (c condition) code() *jen.Statement {
	if c.expression == nil {
		return jen.Id(strconv.FormatBool(c.value))
	}
	return c.expression
}

func and(parts ...condition) condition { return join(true, parts) }
func or(parts ...condition) condition  { return join(false, parts) }

// join is && if all is set, and else ||.
func join(all bool, parts []condition) condition {
	operator, exclusive := "||", "!="
	if all {
		operator, exclusive = "&&", "=="
	}
	var operands []condition
	seen, compared := map[string]bool{}, map[string]string{}
	for _, part := range parts {
		if part.expression == nil && part.value != all {
			return part
		}
		flat := []condition{part}
		if part.operator == operator {
			flat = part.operands
		}
		for _, operand := range flat {
			// go vet refuses x == 1 && x == 2, x != 1 || x != 2, and an operand that comes twice.
			if e := operand.equality; e.operator == exclusive {
				earlier, again := compared[e.subject]
				if again && earlier != e.value {
					return constant(!all)
				}
				if compared[e.subject] = e.value; again {
					continue
				}
			}
			if source := operand.code().GoString(); operand.expression != nil && !seen[source] {
				operands, seen[source] = append(operands, operand), true
			}
		}
	}
	switch len(operands) {
	case 0:
		return constant(all)
	case 1:
		return operands[0]
	}
	joined := jen.Null()
	for i, operand := range operands {
		if i > 0 {
			joined.Op(operator)
		}
		if operand.operator != "" {
			joined.Parens(operand.expression)
		} else {
			joined.Add(operand.expression)
		}
	}
	return condition{expression: joined, operator: operator, operands: operands}
}
