package logic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/pattern"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// pattern compiles source, or returns the Unknown atom that says why it cannot.
func (n *Node) pattern(source string) (*shape.Pattern, *Formula) {
	n.doc.Spend(len(source))
	compiled, err := pattern.Compile(source)
	if err != nil {
		return nil, n.atom(Formula{Op: Unknown, Reason: err.Error()})
	}
	return compiled, nil
}

func (n *Node) matches(source string) *Formula {
	if matchesAll(source) {
		return True
	}
	compiled, unknown := n.pattern(source)
	return cmp.Or(unknown, n.atom(Formula{Op: Matches, Pattern: compiled}))
}

// matchesAll knows the usual spellings of "any string". ^.*$ is not one, since it refuses line breaks.
func matchesAll(source string) bool {
	return slices.Contains([]string{"", "^", ".*", "^.*", "(?:)", `^[\s\S]*$`}, source)
}

// zodPatterns has the format that matches the same strings as each of these patterns of zod 4.
var zodPatterns = map[string]string{
	`^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$`:       "email",
	`^(?:[A-Za-z0-9_'+\-]+\.)*[A-Za-z0-9_'+\-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$`: "email",
	`^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+Y)?(\d+M)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+([.,]\d+)?S)?)?)$`:          "duration",
}

// readPattern takes the lookaheads right behind a ^ as patterns of their own, which is how Go can
// run them: ^(?!a)b matches where ^b does and ^(?:a) does not.
func readPattern(k *Node) Set {
	if !k.expect(jsontree.String) {
		return Everything
	}
	if format, ok := shape.FormatNamed(zodPatterns[k.Value.Text]); ok {
		return k.only(jsontree.String, k.matches(format.Pattern))
	}
	rest, anchored := strings.CutPrefix(k.Value.Text, "^")
	if !anchored || outsideGroups(rest, '|') >= 0 {
		return k.only(jsontree.String, k.matches(k.Value.Text))
	}
	var lookaheads []*Formula
	for strings.HasPrefix(rest, "(?!") || strings.HasPrefix(rest, "(?=") {
		negative, inside := rest[2] == '!', rest[len("(?!"):]
		end := outsideGroups(inside, ')')
		if end < 0 || strings.IndexAny(inside[end+1:], "*+?{") == 0 {
			break
		}
		if inside, rest = inside[:end], inside[end+1:]; outsideGroups(inside, '|') >= 0 {
			inside = "(?:" + inside + ")"
		}
		lookahead := k.matches("^" + strings.TrimPrefix(inside, "^"))
		if negative {
			lookahead = k.join(Not, lookahead)
		}
		lookaheads = append(lookaheads, lookahead)
	}
	return k.only(jsontree.String, append([]*Formula{k.matches("^" + rest)}, lookaheads...)...)
}

// outsideGroups returns the index of the first c that is in no group, class or escape, or -1.
func outsideGroups(source string, c byte) int {
	depth, inClass := 0, false
	for i := 0; i < len(source); i++ {
		switch b := source[i]; {
		case b == '\\':
			i++
		case inClass || b == '[':
			inClass = b != ']'
		case b == c && depth == 0:
			return i
		case b == '(':
			depth++
		case b == ')':
			depth--
		}
	}
	return -1
}
