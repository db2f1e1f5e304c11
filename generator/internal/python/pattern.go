package python

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// largePattern is the count of character ranges, with each repeat unrolled, past which pydantic's
// own engine may refuse to compile an expression. \p{L} has some 680 ranges.
const largePattern = 30_000

// pattern writes a call of the runtime's Pattern, or nothing for nil. The expression is spelled out
// from Go's reading of it, since \d, \w, \s, \b and . mean something else in each engine.
func pattern(p *shape.Pattern) string {
	if p == nil {
		return ""
	}
	tree, _ := syntax.Parse(p.Go, syntax.Perl) // The loader has parsed it before.
	speller := patternSpeller{forRE: rangesIn(tree) > largePattern}
	spelled := speller.spell(tree)
	if spelled == p.Source && !speller.forRE {
		return call("_rt.Pattern", quote(p.Source))
	}
	return call("_rt.Pattern", quote(p.Source), quote(spelled), flag("large", speller.forRE))
}

func rangesIn(re *syntax.Regexp) int {
	count := len(re.Rune)/2 + 1
	for _, sub := range re.Sub {
		count += rangesIn(sub) * max(re.Min, re.Max, 1)
	}
	return count
}

// patternSpeller writes for Rust's regex crate, which pydantic uses, or with forRE for Python's re.
type patternSpeller struct{ forRE bool }

var assertions = map[syntax.Op]struct{ rust, re string }{
	syntax.OpBeginText:      {`^`, `^`},
	syntax.OpEndText:        {`$`, `\Z`},
	syntax.OpWordBoundary:   {`(?-u:\b)`, `\b`},
	syntax.OpNoWordBoundary: {`(?-u:\B)`, `(?!\b)`},
}

func (s patternSpeller) spell(re *syntax.Regexp) string {
	if assertion, ok := assertions[re.Op]; ok {
		if s.forRE {
			return assertion.re
		}
		return assertion.rust
	}
	parts := make([]string, len(re.Sub))
	for i, sub := range re.Sub {
		parts[i] = s.spell(sub)
		isAtom := sub.Op == syntax.OpCharClass || sub.Op == syntax.OpCapture ||
			sub.Op == syntax.OpLiteral && len(sub.Rune) == 1
		repeated := re.Op != syntax.OpConcat && re.Op != syntax.OpAlternate && re.Op != syntax.OpCapture
		if repeated && !isAtom || re.Op == syntax.OpConcat && sub.Op == syntax.OpAlternate {
			parts[i] = "(?:" + parts[i] + ")"
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		return spellLiteral(re)
	case syntax.OpCharClass, syntax.OpNoMatch:
		return spellClass(re.Rune)
	case syntax.OpAnyChar:
		return `[\s\S]`
	case syntax.OpAnyCharNotNL:
		return `[^\n]`
	case syntax.OpCapture:
		return "(" + parts[0] + ")"
	case syntax.OpStar:
		return parts[0] + "*"
	case syntax.OpPlus:
		return parts[0] + "+"
	case syntax.OpQuest:
		return parts[0] + "?"
	case syntax.OpRepeat:
		return parts[0] + spellCount(re.Min, re.Max)
	case syntax.OpAlternate:
		return strings.Join(parts, "|")
	}
	return strings.Join(parts, "")
}

func spellCount(lo, hi int) string {
	switch hi {
	case lo:
		return fmt.Sprintf("{%d}", lo)
	case -1:
		return fmt.Sprintf("{%d,}", lo)
	}
	return fmt.Sprintf("{%d,%d}", lo, hi)
}

func spellLiteral(re *syntax.Regexp) string {
	var b strings.Builder
	for _, r := range re.Rune {
		// The parser turns a class such as [Aa] into a letter that ignores case.
		if other := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && other != r {
			b.WriteString(spellClass([]rune{r, r, other, other}))
		} else {
			b.WriteString(spellRune(r, `\.+*?()|[]{}^$`))
		}
	}
	return b.String()
}

// spellClass writes pairs of first and last characters. No string has a surrogate, and Rust cannot name one.
func spellClass(ranges []rune) string {
	const firstSurrogate, lastSurrogate, special = 0xD800, 0xDFFF, `\[]^-&~|`
	var b strings.Builder
	for i := 0; i < len(ranges); i += 2 {
		lo := ranges[i]
		hi := ranges[i+1]
		if firstSurrogate <= lo && lo <= lastSurrogate {
			lo = lastSurrogate + 1
		}
		if firstSurrogate <= hi && hi <= lastSurrogate {
			hi = firstSurrogate - 1
		}
		if lo <= hi {
			b.WriteString(spellRune(lo, special))
		}
		if lo < hi {
			b.WriteString("-" + spellRune(hi, special))
		}
	}
	if b.Len() == 0 {
		return `[^\s\S]`
	}
	return "[" + b.String() + "]"
}

func spellRune(r rune, special string) string {
	switch {
	case strings.ContainsRune(special, r):
		return `\` + string(r)
	case unicode.IsPrint(r):
		return string(r)
	case r <= 0xFFFF:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}
