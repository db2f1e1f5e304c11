package golang

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/envgen/envgen/generator/internal/description"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Text from a spec enters generated code only through this file.

const commentWidth = 96

// comment returns the paragraphs as wrapped line comments, each followed by a line break.
func comment(paragraphs ...string) *jen.Statement {
	var lines []string
	for _, paragraph := range paragraphs {
		wrapped := wrap(paragraph)
		if lines != nil && wrapped != nil {
			lines = append(lines, "")
		}
		lines = append(lines, wrapped...)
	}
	if lines == nil {
		return new(jen.Statement)
	}
	return jen.Comment("// " + strings.Join(lines, "\n// ") + "\n")
}

// wrap reflows text. A line starts only with a letter, a digit or a quote, because gofmt gives
// meaning to lines that start with +build, a bullet or a #.
func wrap(text string) []string {
	var lines []string
	if strings.Contains(text, "``") || strings.Contains(text, "''") {
		text = doubledQuotes.ReplaceAllStringFunc(text, asGofmtQuotes)
	}
	line := make([]byte, 0, 2*commentWidth)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r > '~' && !unicode.IsPrint(r) }) {
		first, _ := utf8.DecodeRuneInString(word)
		mayStart := unicode.IsLetter(first) || first == '"'
		switch {
		case len(line) == 0 && !mayStart && !unicode.IsDigit(first):
			line = append(line, "Doc: "...)
		case len(line) == 0:
		case len(line)+1+len(word) > commentWidth && (mayStart || len(line) > 4*commentWidth && first != '+'):
			lines, line = append(lines, string(line)), line[:0]
		default:
			line = append(line, ' ')
		}
		line = append(line, word...)
	}
	if len(line) == 0 {
		return nil
	}
	return append(lines, string(line))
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

// structTag returns a field's tags. The json tag is for readers and other tools, since the generated
// methods do not use it. It is left out for a key that a tag cannot hold.
func structTag(f *shape.Field) jen.Code {
	var tags []string
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.$", r)
	}
	if f.Key != "" && f.Key != "-" && !strings.ContainsFunc(f.Key, isOdd) {
		tags = append(tags, `json:"`+f.Key+omitOption(f)+`"`)
	}
	for _, tag := range f.GoTags {
		tags = append(tags, tag.Key+":"+strconv.Quote(tag.Value))
	}
	if tags == nil {
		return jen.Null()
	}
	return text(strings.Join(tags, " "))
}

func intLiteral(n int64) *jen.Statement { return jen.Id(strconv.FormatInt(n, 10)) }

func floatLiteral(f float64) *jen.Statement { return jen.Id(strconv.FormatFloat(f, 'g', -1, 64)) }
