package python

import (
	"math"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// quote writes a string literal. Python reads each of Go's escapes as Go does, given valid UTF-8.
func quote(s string) string { return strconv.Quote(strings.ToValidUTF8(s, "\ufffd")) }

// quoteLines writes a string with one literal for each of its lines, so that a diff stays short.
func quoteLines(indent, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(indent + "    " + quote(line) + "\n")
	}
	return "(\n" + b.String() + indent + ")"
}

// docstring writes text as a docstring whose further lines have the indent.
func docstring(indent, text string) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, " ")
		quoted := quote(line)
		lines[i] = quoted[1 : len(quoted)-1]
		// A quote needs its backslash only where it could close the docstring.
		if !strings.Contains(line, `"""`) && !strings.HasSuffix(line, `"`) {
			lines[i] = strings.ReplaceAll(lines[i], `\"`, `"`)
		}
		if i > 0 && line != "" {
			lines[i] = indent + lines[i]
		}
	}
	if len(lines) > 1 {
		lines = append(lines, indent)
	}
	return `"""` + strings.Join(lines, "\n") + `"""`
}

// tomlString writes a TOML string of what is printable in s.
func tomlString(s string) string {
	return quote(strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return -1
	}, s))
}

// literal writes a JSON value as Python. A whole number of 64 bits becomes an int, however it is spelled.
func literal(v *jsontree.Value) string {
	switch v.Type {
	case jsontree.Null:
		return "None"
	case jsontree.Bool:
		return boolean(v.Text == "true")
	case jsontree.String:
		return quote(v.Text)
	case jsontree.Array:
		return "[" + literals(v.Items) + "]"
	case jsontree.Object:
		members := make([]string, len(v.Members))
		for i, m := range v.Members {
			members[i] = quote(m.Key) + ": " + literal(m.Value)
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	if n, whole := v.Int(); whole {
		return strconv.FormatInt(n, 10)
	}
	return floatLiteral(v.Text)
}

func literals(values []*jsontree.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = literal(v)
	}
	return strings.Join(texts, ", ")
}

// floatLiteral writes the float that is nearest to a JSON number.
func floatLiteral(number string) string {
	f, _ := strconv.ParseFloat(number, 64)
	if math.IsInf(f, 0) {
		return number
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func boolean(b bool) string {
	if b {
		return "True"
	}
	return "False"
}

// call writes a call, and leaves out the arguments that are empty.
func call(function string, arguments ...string) string {
	return function + "(" + strings.Join(nonEmpty(arguments), ", ") + ")"
}

func nonEmpty(texts []string) (kept []string) {
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// named writes a keyword argument, or nothing if it has no value.
func named(name, value string) string {
	if value == "" {
		return ""
	}
	return name + "=" + value
}

// flag writes a keyword argument that is False unless it is given.
func flag(name string, set bool) string {
	if !set {
		return ""
	}
	return name + "=True"
}
