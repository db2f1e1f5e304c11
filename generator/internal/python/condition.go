package python

import (
	"slices"
	"strings"
)

// condition is a Python expression for a truth value, together with the one for its opposite.
// Either can be an operand of "and" and "or".
type condition struct{ holds, fails string }

var always = constant(true)

func constant(value bool) condition { return condition{boolean(value), boolean(!value)} }

// asks is the call of a function that returns a bool.
func asks(function string, arguments ...string) condition {
	text := call(function, arguments...)
	return condition{text, "not " + text}
}

var opposites = map[string]string{"==": "!=", "is": "is not", "is not": "is", "in": "not in"}

func compares(left, operator, right string) condition {
	holds := left + " " + operator + " " + right
	// The opposite of < is not >=, since both fail for the NaN that stands for no length.
	if opposites[operator] == "" {
		return condition{holds, "not " + holds}
	}
	return condition{holds, left + " " + opposites[operator] + " " + right}
}

func (c condition) not() condition { return condition{c.fails, c.holds} }

// bare returns the expression without the brackets that join puts around it.
func (c condition) bare() string {
	if strings.HasPrefix(c.holds, "(") {
		return c.holds[1 : len(c.holds)-1]
	}
	return c.holds
}

func (c condition) isConstant() bool { return c == always || c == always.not() }

// asBool returns the expression in a form that a type checker knows to be a bool.
func (c condition) asBool() string {
	if c.isConstant() {
		return c.holds
	}
	return call("bool", c.bare())
}

// join joins conditions with "and" or "or", and folds True and False away.
func join(operator string, conditions ...condition) condition {
	neutral := constant(operator == "and")
	if slices.Contains(conditions, neutral.not()) {
		return neutral.not()
	}
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c condition) bool { return c == neutral })
	switch len(conditions) {
	case 0:
		return neutral
	case 1:
		return conditions[0]
	}
	operands := make([]string, len(conditions))
	for i, c := range conditions {
		operands[i] = c.holds
	}
	joined := "(" + strings.Join(operands, " "+operator+" ") + ")"
	return condition{joined, "not " + joined}
}

// choose is "then if guard else otherwise", for an otherwise that is a constant.
func choose(guard, then, otherwise condition) condition {
	if otherwise == always {
		return join("or", guard.not(), then)
	}
	return join("and", guard, then)
}
