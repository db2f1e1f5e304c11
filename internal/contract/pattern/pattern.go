// Package pattern reads a regular expression as JavaScript does under the u flag, which is JSON
// Schema's reading, and spells it for Go so that both match the same strings.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

const (
	// MaxBytes is the length of the longest pattern.
	MaxBytes = 16 << 10
	// maxRepeat is the limit of package regexp.
	maxRepeat = 1000
)

// Error says why a pattern is refused.
type Error struct {
	// Offset counts bytes from the start of the pattern.
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Compile translates a pattern. Its error is an *Error.
//
// The result's Source is the pattern as typed, but for spellings that mean the same and that more
// validators take: a needless backslash is dropped, a missing one added, and \u00e9 becomes é.
func Compile(source string) (*shape.Pattern, error) {
	switch {
	case len(source) > MaxBytes:
		return nil, &Error{Message: fmt.Sprintf("the pattern is longer than %d bytes", MaxBytes)}
	case !utf8.ValidString(source):
		return nil, &Error{Message: "the pattern is not valid UTF-8"}
	}
	t := &translator{text: source, groupNames: map[string]bool{}}
	for t.err == nil && t.pos < len(source) {
		t.start = t.pos
		t.term()
	}
	if len(t.open) > 0 {
		t.start = t.open[len(t.open)-1]
		t.fail(`this ( is never closed; write \( for the character`)
	}
	if t.err != nil {
		return nil, t.err
	}
	if _, err := syntax.Parse(t.golang.String(), syntax.Perl); err != nil {
		if cause, ok := errors.AsType[*syntax.Error](err); ok && cause.Code == syntax.ErrInvalidRepeatSize {
			return nil, &Error{Message: fmt.Sprintf("nested counts multiply to more than %d, which Go cannot match; use + and bound the string's length", maxRepeat)}
		}
		return nil, &Error{Message: "Go cannot match this pattern: " + strings.TrimPrefix(err.Error(), "error parsing regexp: ")}
	}
	return &shape.Pattern{Source: t.source.String(), Go: t.golang.String()}, nil
}

type translator struct {
	text string
	// start is where the piece that is being read began.
	pos, start     int
	source, golang strings.Builder
	open           []int
	groupNames     map[string]bool
	repeatable     bool
	sawEmptyClass  bool
	err            *Error
}

func (t *translator) fail(format string, args ...any) {
	if t.err == nil {
		t.err = &Error{Offset: t.start, Message: fmt.Sprintf(format, args...)}
	}
}

func (t *translator) emit(source, golang string) {
	t.source.WriteString(source)
	t.golang.WriteString(golang)
}

func (t *translator) rest() string { return t.text[t.pos:] }

func (t *translator) accept(prefix string) bool {
	found := strings.HasPrefix(t.rest(), prefix)
	if found {
		t.pos += len(prefix)
	}
	return found
}

// match consumes what an anchored expression finds, and returns its groups.
func (t *translator) match(expression *regexp.Regexp) []string {
	groups := expression.FindStringSubmatch(t.rest())
	if groups != nil {
		t.pos += len(groups[0])
	}
	return groups
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest())
	t.pos += size
	return r
}

var (
	countSyntax     = regexp.MustCompile(`^(\d+)(,?)(\d*)\}`)
	openCountSyntax = regexp.MustCompile(`^,\d+\}`)
	groupNameSyntax = regexp.MustCompile(`^\?<([\pL_$][\pL\d_$]*)>`)
)

func (t *translator) term() {
	repeatable := t.repeatable
	t.repeatable = true
	switch r := t.next(); r {
	case '^', '$', '|':
		t.repeatable = false
		t.emit(string(r), string(r))
	case '.':
		t.emit(".", `[^\n\r\x{2028}\x{2029}]`)
	case '(':
		t.group()
	case ')':
		if len(t.open) == 0 {
			t.fail(`this ) closes nothing; write \) for the character`)
			return
		}
		t.open = t.open[:len(t.open)-1]
		t.emit(")", ")")
	case '*', '+', '?':
		t.quantifier(repeatable, string(r))
	case '{':
		t.brace(repeatable)
	case '}', ']':
		if r == ']' && t.sawEmptyClass {
			t.fail(`Go and JavaScript read a ] at the start of a class differently; write \] there`)
		}
		t.emit(`\`+string(r), `\`+string(r))
	case '[':
		t.class()
	case '\\':
		if t.accept("b") || t.accept("B") {
			t.repeatable = false
			t.emit(t.text[t.start:t.pos], t.text[t.start:t.pos])
			return
		}
		a := t.escape(false)
		t.refuseSurrogate(a)
		t.emit(a.source, a.golang)
	default:
		t.emit(string(r), string(r))
	}
}

func (t *translator) group() {
	t.repeatable = false
	t.open = append(t.open, t.start)
	if name := t.match(groupNameSyntax); name != nil {
		if t.groupNames[name[1]] {
			t.fail("two groups are named %s", name[1])
		}
		t.groupNames[name[1]] = true
		t.emit("("+name[0], "(")
		return
	}
	switch {
	case t.accept("?:"):
		t.emit("(?:", "(?:")
	case t.accept("?=") || t.accept("?!") || t.accept("?<=") || t.accept("?<!"):
		t.fail("Go has no lookaround such as %s; a rule with matches or not matches can often say the same", t.text[t.start:t.pos])
	case t.accept("?P"):
		t.fail("JavaScript has no (?P; write (?<name>...) or a plain group")
	case t.accept("?"):
		t.fail("JavaScript has no flags such as (?i) inside a pattern; spell out the cases, as in [Aa]")
	default:
		t.emit("(", "(")
	}
}

func (t *translator) brace(repeatable bool) {
	count := t.match(countSyntax)
	if count == nil {
		if open := t.match(openCountSyntax); open != nil {
			t.fail("a count needs its minimum; write {0%s", open[0])
		}
		t.emit(`\{`, `\{`)
		return
	}
	lo, _ := strconv.Atoi(count[1]) // Saturates.
	hi, _ := strconv.Atoi(count[3])
	text := "{" + strconv.Itoa(lo) + count[2]
	if count[3] != "" {
		if text += strconv.Itoa(hi); hi < lo {
			t.fail("the count {%s runs backwards", count[0])
		}
	}
	if max(lo, hi) > maxRepeat {
		t.fail("Go cannot count past %d; use + and bound the string's length, as in string(1..%d)", maxRepeat, max(lo, hi))
	}
	t.quantifier(repeatable, text+"}")
}

func (t *translator) quantifier(repeatable bool, text string) {
	if !repeatable {
		t.fail(`%s has nothing to repeat; write \%c for the character`, text, text[0])
	}
	if t.accept("?") {
		text += "?"
	}
	t.repeatable = false
	t.emit(text, text)
}

var posixClassSyntax = regexp.MustCompile(`^\[:\^?[a-z]+:\]`)

func (t *translator) class() {
	const all, none = `[\s\S]`, `[^\s\S]`
	switch {
	case t.accept("]"):
		t.sawEmptyClass = true
		t.emit(none, none)
		return
	case t.accept("^]"):
		t.sawEmptyClass = true
		t.emit(all, all)
		return
	}
	opening := t.start
	t.accept("^")
	t.emit(t.text[opening:t.pos], t.text[opening:t.pos])
	afterSet := false
	for t.err == nil && !t.accept("]") {
		if t.rest() == "" {
			t.start = opening
			t.fail(`this [ is never closed; write \[ for the character`)
			return
		}
		afterSet = t.classItem(afterSet)
	}
	t.emit("]", "]")
}

// classItem reads a character, a range or a set such as \d, and reports whether it ended in a set.
// A - beside a set is the character, which the u flag takes only with a backslash.
func (t *translator) classItem(afterSet bool) bool {
	start := t.pos
	lo := t.classAtom()
	if afterSet && lo.source == "-" && !strings.HasPrefix(t.rest(), "]") {
		lo.source = `\-`
	}
	t.emit(lo.source, lo.golang)
	if lo.isSet || t.rest() == "-" || strings.HasPrefix(t.rest(), "-]") || !t.accept("-") {
		t.refuseSurrogate(lo)
		return lo.isSet
	}
	hi := t.classAtom()
	dash := "-"
	switch t.start = start; {
	case hi.isSet:
		dash = `\-`
		t.refuseSurrogate(lo)
	case hi.char < lo.char:
		t.fail(`the range %s runs backwards; write \- for the character`, t.text[start:t.pos])
	case hi.char == lo.char:
		t.refuseSurrogate(lo)
	}
	t.emit(dash+hi.source, dash+hi.golang)
	return hi.isSet
}

func (t *translator) classAtom() atom {
	t.start = t.pos
	if posix := t.match(posixClassSyntax); posix != nil {
		t.fail("JavaScript has no %s; spell out the characters, as in [A-Za-z]", posix[0])
	}
	r := t.next()
	if r == '\\' {
		return t.escape(true)
	}
	return character(r, string(r), true)
}

// MustCompile is Compile for a pattern that is part of envgen itself.
func MustCompile(source string) *shape.Pattern {
	compiled, err := Compile(source)
	if err != nil {
		panic(err)
	}
	return compiled
}
