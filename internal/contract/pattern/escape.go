package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// atom is one character, or a set of them, in both spellings.
type atom struct {
	source, golang string
	char           rune
	isSet          bool
}

// JavaScript's \s takes in Unicode's spaces and the byte order mark; Go's does not even take \v.
const (
	spaces    = `\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`
	nonSpaces = `\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
	syntaxCharacters = `^$\.*+?()[]{}|`
)

var (
	byteSyntax     = regexp.MustCompile(`^[[:xdigit:]]{2}`)
	unitSyntax     = regexp.MustCompile(`^(?:([[:xdigit:]]{4})|\{([[:xdigit:]]+)\})`)
	pairSyntax     = regexp.MustCompile(`^([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})`)
	letterSyntax   = regexp.MustCompile(`^[A-Za-z]`)
	digitSyntax    = regexp.MustCompile(`^\d`)
	propertySyntax = regexp.MustCompile(`^\{(?:(\w+)=)?(\w+)\}`)
)

// escape reads what follows a backslash.
func (t *translator) escape(inClass bool) atom {
	if t.rest() == "" {
		t.fail(`the pattern ends in a backslash; write \\ for the character`)
		return atom{}
	}
	r := t.next()
	typed := `\` + string(r)
	switch r {
	case 'd', 'D', 'w', 'W':
		return atom{source: typed, golang: typed, isSet: true}
	case 's', 'S':
		set := spaces
		if r == 'S' {
			set = nonSpaces
		}
		if !inClass {
			set = "[" + set + "]"
		}
		return atom{source: typed, golang: set, isSet: true}
	case 'p', 'P':
		golang := typed + "{" + t.property() + "}"
		return atom{source: t.text[t.start:t.pos], golang: golang, isSet: true}
	case 'f', 'n', 'r', 't', 'v':
		return atom{source: typed, golang: typed, char: rune("\f\n\r\t\v"[strings.IndexRune("fnrtv", r)])}
	case 'b':
		return character('\b', `\x08`, inClass)
	case '0':
		if t.match(digitSyntax) != nil {
			t.fail(`the u flag allows no octal escape; write it as \xHH`)
		}
		return character(0, `\x00`, inClass)
	case 'c':
		if letter := t.match(letterSyntax); letter != nil {
			return character(rune(letter[0][0]%32), fmt.Sprintf(`\x%02x`, letter[0][0]%32), inClass)
		}
	case 'x':
		if digits := t.match(byteSyntax); digits != nil {
			return character(hex(digits[0]), typed+digits[0], inClass)
		}
		t.fail(`\x takes exactly two hexadecimal digits; write \u{1F600} for more`)
	case 'u':
		return t.codePoint(inClass)
	case '1', '2', '3', '4', '5', '6', '7', '8', '9', 'k':
		t.fail("Go has no backreference such as %s; spell out what may come there", typed)
	case 'A':
		t.fail(`JavaScript has no \A; write ^`)
	case 'z', 'Z':
		t.fail("JavaScript has no %s; write $", typed)
	case '/':
		return character(r, typed, inClass)
	}
	if unicode.IsLetter(r) {
		t.fail("%s is no escape in JavaScript", typed)
	}
	return character(r, literal(r, inClass), inClass)
}

func (t *translator) codePoint(inClass bool) atom {
	var r rune
	if pair := t.match(pairSyntax); pair != nil {
		r = utf16.DecodeRune(hex(pair[1]), hex(pair[2]))
	} else if unit := t.match(unitSyntax); unit != nil && hex(unit[1]+unit[2]) <= unicode.MaxRune {
		r = hex(unit[1] + unit[2])
	} else {
		t.fail(`\u takes four hexadecimal digits, or a code point in braces`)
	}
	switch {
	// A digit or a comma could turn the text around it into a count.
	case r == ',' || '0' <= r && r <= '9' || r <= unicode.MaxLatin1 && !unicode.IsPrint(r):
		return character(r, fmt.Sprintf(`\x%02x`, r), inClass)
	case unicode.IsPrint(r):
		return character(r, literal(r, inClass), inClass)
	case utf16.IsSurrogate(r): // In braces it cannot pair with its neighbour.
		return character(r, fmt.Sprintf(`\u{%X}`, r), inClass)
	}
	return character(r, t.text[t.start:t.pos], inClass)
}

// property returns Go's name for the Unicode property in the braces after \p.
func (t *translator) property() string {
	groups := t.match(propertySyntax)
	if groups == nil {
		t.fail(`\p takes a name in braces, as in \p{L}`)
		return ""
	}
	key, name := groups[1], groups[2]
	if short, ok := unicode.CategoryAliases[name]; ok {
		name = short
	}
	switch {
	case unicode.Categories[name] != nil && (key == "" || key == "gc" || key == "General_Category"):
	case unicode.Scripts[name] != nil && (key == "sc" || key == "Script"):
	case key == "" && (name == "Any" || name == "ASCII"):
	case unicode.Scripts[name] != nil && key == "":
		t.fail(`JavaScript takes no bare script name; write \p{Script=%s}`, name)
	default:
		t.fail(`Go and JavaScript do not share the property %s; use a category such as \p{L} or a script such as \p{Script=Greek}`, groups[0])
	}
	return name
}

func (t *translator) refuseSurrogate(a atom) {
	if utf16.IsSurrogate(a.char) {
		t.fail("half of a surrogate pair matches nothing; write the whole character")
	}
}

func character(r rune, source string, inClass bool) atom {
	if !unicode.IsPrint(r) {
		return atom{source: source, golang: fmt.Sprintf(`\x{%x}`, r), char: r}
	}
	return atom{source: source, golang: literal(r, inClass), char: r}
}

// literal spells a character so that neither language takes it for syntax.
func literal(r rune, inClass bool) string {
	switch {
	case strings.ContainsRune(syntaxCharacters, r) || inClass && r == '-':
		return `\` + string(r)
	case r == ',' && !inClass:
		return `\x2c`
	}
	return string(r)
}

func hex(digits string) rune {
	n, _ := strconv.ParseInt(digits, 16, 32) // Saturates.
	return rune(n)
}
