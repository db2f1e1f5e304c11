package golang

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/generator/internal/description"
)

// Text from a spec enters generated code only through this file.

const commentWidth = 96

// comment returns the paragraphs as wrapped line comments, each followed by a line break.
func comment(paragraphs ...string) *jen.Statement {
	out := jen.Null()
	started := false
	for _, paragraph := range paragraphs {
		lines := wrap(paragraph)
		if started && lines != nil {
			out.Comment("//").Line()
		}
		for _, line := range lines {
			out.Comment("// " + line).Line()
			started = true
		}
	}
	return out
}

// wrap reflows text. A line starts only with a letter, a digit or a quote, because gofmt gives
// meaning to lines that start with +build, a bullet or a #.
func wrap(text string) []string {
	var lines []string
	if strings.Contains(text, "``") || strings.Contains(text, "''") {
		text = doubledQuotes.ReplaceAllStringFunc(text, asGofmtQuotes)
	}
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		first, _ := utf8.DecodeRuneInString(word)
		mayStart := unicode.IsLetter(first) || first == '"'
		switch last := len(lines) - 1; {
		case last < 0 && !mayStart && !unicode.IsDigit(first):
			lines = append(lines, "Doc: "+word)
		case last < 0 || len(lines[last])+1+len(word) > commentWidth && (mayStart || len(lines[last]) > 4*commentWidth && first != '+'):
			lines = append(lines, word)
		default:
			lines[last] += " " + word
		}
	}
	return lines
}

var doubledQuotes = regexp.MustCompile("``+|''")

// asGofmtQuotes writes a run of quotes as gofmt does in a doc comment.
func asGofmtQuotes(run string) string {
	switch run {
	case "``":
		return "“"
	case "''":
		return "”"
	}
	return "```"
}

// text returns a string literal, a raw one where that reads better and means the same.
func text(s string) *jen.Statement {
	raw := strings.ContainsAny(s, `"\`) && utf8.ValidString(s) &&
		!strings.ContainsFunc(s, func(r rune) bool { return r == '`' || !unicode.IsPrint(r) })
	if !raw {
		return jen.Id(strconv.Quote(s))
	}
	return jen.Id("`" + s + "`")
}

// jsonText returns a raw string with a JSON document.
func jsonText(document string) *jen.Statement { return rawString(description.Escape(document)) }

// rawString is jsonText for a document that package description has already escaped.
func rawString(escaped string) *jen.Statement { return jen.Id("`" + escaped + "`") }

// jsonTag returns the struct tag for a key, or nothing for a key that a tag cannot hold. The tag is
// for readers and other tools; the generated methods do not use it.
func jsonTag(key, options string) jen.Code {
	plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.$", r) }
	if key == "" || key == "-" || strings.ContainsFunc(key, func(r rune) bool { return !plain(r) }) {
		return jen.Null()
	}
	return jen.Tag(map[string]string{"json": key + options})
}

func intLiteral(n int64) *jen.Statement { return jen.Id(strconv.FormatInt(n, 10)) }

func floatLiteral(f float64) *jen.Statement { return jen.Id(strconv.FormatFloat(f, 'g', -1, 64)) }
