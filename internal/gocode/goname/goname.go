// Package goname turns the names in a spec into Go names, and lists the names that a contract's
// generated package declares.
package goname

import (
	"fmt"
	"go/token"
	"strings"
	"unicode"
)

// Valid reports whether name is an exported Go identifier.
func Valid(name string) bool { return token.IsIdentifier(name) && token.IsExported(name) }

// Exported returns the exported Go name for a key: head_sha gives HeadSHA. A name that cannot start
// with a capital, such as 2fa, gets an X in front.
func Exported(key string) string { return export(Suffix(key)) }

// Suffix is Exported for the end of a name, which needs no capital.
func Suffix(key string) string { return join(words(key, false)) }

// Type returns the Go name of an entry under "types". One that reads as a Go name stays as it is.
func Type(name string) string {
	if Valid(name) && !strings.Contains(name, "_") {
		return name
	}
	return Exported(name)
}

// InPlace names a type that is written inside a field, from the Go names of the field and of its
// owner. The owner of a base field is "".
func InPlace(owner, field string, ownerIsKind bool) string {
	// KKind is the kind's value, and the package has Kinds and the like.
	if ownerIsKind && field == "Kind" || owner == "" && isFixed(field) {
		return owner + field + "Value"
	}
	return owner + field
}

func export(name string) string {
	if token.IsExported(name) {
		return name
	}
	return "X" + name
}

func join(words []string) string {
	if len(words) == 0 {
		return "Empty"
	}
	var b strings.Builder
	for _, word := range words {
		upper, lower := strings.ToUpper(word), []rune(strings.ToLower(word))
		switch {
		case initialisms[upper] || initialisms[strings.TrimRight(upper, "0123456789")]:
			b.WriteString(upper)
		case strings.HasSuffix(upper, "S") && initialisms[upper[:len(upper)-1]] && !notPlurals[upper]:
			b.WriteString(upper[:len(upper)-1] + "s")
		default:
			lower[0] = unicode.ToUpper(lower[0])
			b.WriteString(string(lower))
		}
	}
	return b.String()
}

// words splits text at changes of case and at punctuation. Symbols become words. Mere separators
// do so only with spellAll, or if the text has nothing else.
func words(text string, spellAll bool) []string {
	runes := []rune(text)
	spellAll = spellAll || !strings.ContainsFunc(text, isAlphanumeric)
	var words []string
	var word []rune
	flush := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), nil
		}
	}
	for i, r := range runes {
		switch {
		case isAlphanumeric(r):
			if startsWord(runes, i) {
				flush()
			}
			word = append(word, r)
		case unicode.IsMark(r) && !spellAll: // Go allows no combining mark in a name.
		case r == '-' && i == 0 && len(runes) > 1 && unicode.IsDigit(runes[1]):
			words = append(words, "minus")
		default:
			flush()
			if spellAll || !separates(runes, i) {
				words = append(words, spell(r)...)
			}
		}
	}
	flush()
	return words
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func at(runes []rune, i int) rune {
	if i < 0 || i >= len(runes) {
		return 0
	}
	return runes[i]
}

// startsWord finds the I of batchId and the S of HTTPServer, but not the D of userIDs.
func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	plural := at(runes, i+1) == 's' && !unicode.IsLower(at(runes, i+2))
	return !unicode.IsUpper(at(runes, i-1)) || unicode.IsLower(at(runes, i+1)) && !plural
}

func separates(runes []rune, i int) bool {
	if runes[i] == '.' && unicode.IsDigit(at(runes, i-1)) && unicode.IsDigit(at(runes, i+1)) {
		return false // 1.10 is not 11.0.
	}
	return !strings.ContainsRune("+<>=*&%!~^|#", runes[i]) && (runes[i] < unicode.MaxASCII || !unicode.IsSymbol(runes[i]))
}

func spell(r rune) []string {
	if name, ok := symbols[r]; ok {
		return strings.Fields(name)
	}
	return []string{fmt.Sprintf("u%04x", r)}
}

var symbols = map[rune]string{
	' ': "space", '!': "not", '"': "quote", '#': "sharp", '$': "dollar", '%': "percent", '&': "and",
	'\'': "apostrophe", '(': "left paren", ')': "right paren", '*': "star", '+': "plus", ',': "comma",
	'-': "dash", '.': "dot", '/': "slash", ':': "colon", ';': "semicolon", '<': "less", '=': "equal",
	'>': "greater", '?': "question", '@': "at", '[': "left bracket", '\\': "backslash", ']': "right bracket",
	'^': "caret", '_': "underscore", '`': "backtick", '{': "left brace", '|': "pipe", '}': "right brace",
	'~': "tilde", '\t': "tab", '\n': "newline", '\r': "return",
}

// initialisms holds those that Go's linters demand, and some that agents' contracts often use.
var initialisms = setOf(`ACL AI API ASCII CI CLI CPU CSS CSV CVE DAG DB DNS EOF GPU GUID HTML HTTP HTTPS ID IDE
	IP JSON JWT LHS LLM MCP OK OS PDF PID PR QPS RAM RHS RPC SDK SHA SLA SMTP SQL SSH SSL TCP TLS TTL UDP UI UID
	URI URL UTC UTF8 UUID VM XML XMPP XSRF XSS YAML`)

var notPlurals = setOf("OSS")

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
