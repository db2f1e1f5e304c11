package yamltree

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Document is a text and what was read from it.
type Document struct {
	// Name is what messages call the file.
	Name string
	// Root is nil if the faults left nothing to read.
	Root   *Node
	Faults []Fault

	text string
	// lineStarts holds the offset of each line.
	lineStarts []int
}

// Parse reads a text. One that is JSON is read as JSON, since YAML parsers refuse some of it. In a
// file whose name ends in .json, so is one that merely starts as JSON does.
func Parse(name, text string) *Document {
	d := &Document{Name: name, text: text}
	expectJSON := strings.EqualFold(path.Ext(name), ".json")
	var jsonErr *jsontree.SyntaxError
	start := strings.TrimSpace(text)
	isJSON := strings.HasPrefix(start, "{") || expectJSON && strings.HasPrefix(start, "/")
	if isJSON {
		_, jsonErr = (&jsontree.Reader{MaxDepth: MaxDepth}).ReadAll(text)
		isJSON = jsonErr == nil || expectJSON
	}
	d.findLines(isJSON)
	switch {
	case !d.checkEncoding():
	case !isJSON:
		d.readYAML()
	case jsonErr != nil:
		d.fault(d.pointAt(jsonErr.Offset), "syntax", "this is not JSON: "+jsonErr.Message, jsonHint(text, jsonErr.Offset))
	default:
		d.Root = (&jsonReader{Document: d, at: Point{1, 1}}).value()
	}
	return d
}

func jsonHint(text string, offset int) string {
	switch {
	case strings.HasPrefix(text[offset:], "/"):
		return "JSON has no comments; a spec in YAML can have them"
	case strings.HasSuffix(strings.TrimSpace(text[:offset]), ",") && strings.IndexAny(text[offset:], "]}") == 0:
		return "remove the comma before this bracket"
	}
	return ""
}

func (d *Document) fault(at Point, code, message, hint string) {
	d.Faults = append(d.Faults, Fault{Point: at, Code: code, Message: message, Hint: hint})
}

// lineBreaks are those of the YAML parser, which has three more than JSON.
const lineBreaks = "\r\n\u0085\u2028\u2029"

func (d *Document) findLines(isJSON bool) {
	d.lineStarts = []int{0}
	for i, r := range d.text {
		switch {
		case r == '\r' && strings.HasPrefix(d.text[i:], "\r\n"):
		case r == '\n' || r == '\r' || r >= utf8.RuneSelf && !isJSON && strings.ContainsRune(lineBreaks, r):
			d.lineStarts = append(d.lineStarts, i+utf8.RuneLen(r))
		}
	}
}

func (d *Document) checkEncoding() bool {
	for i, r := range d.text {
		if r == 0 {
			d.fault(d.pointAt(i), "encoding",
				"the file has a NUL byte: it is binary, or UTF-16 without a byte order mark", "save it as UTF-8")
			return false
		}
		if r == utf8.RuneError && !strings.HasPrefix(d.text[i:], string(utf8.RuneError)) {
			d.fault(d.pointAt(i), "encoding", fmt.Sprintf("the byte 0x%02X is not UTF-8", d.text[i]),
				"save the file as UTF-8")
			return false
		}
	}
	return true
}

// Line returns a line's text, without its end.
func (d *Document) Line(number int) string {
	if number < 1 || number > len(d.lineStarts) {
		return ""
	}
	end := len(d.text)
	if number < len(d.lineStarts) {
		end = d.lineStarts[number]
	}
	return strings.TrimRight(d.text[d.lineStarts[number-1]:end], lineBreaks)
}

func (d *Document) pointAt(offset int) Point {
	line, found := slices.BinarySearch(d.lineStarts, offset)
	if found {
		line++
	}
	return Point{line, utf8.RuneCountInString(d.text[d.lineStarts[line-1]:offset]) + 1}
}

func (d *Document) offsetOf(p Point) int {
	if p.Line < 1 || p.Line > len(d.lineStarts) {
		return len(d.text)
	}
	return d.lineStarts[p.Line-1] + byteIndex(d.Line(p.Line), p.Column)
}

func byteIndex(line string, column int) int {
	for i := range line {
		column--
		if column <= 0 {
			return i
		}
	}
	return len(line)
}

// Locate returns where the byte at an offset of a scalar's Text was written. Quoting and folding
// change only white space and escapes, so it counts the other characters.
func (d *Document) Locate(n *Node, offset int) Point {
	if n.Kind != Scalar || n.Text == "" {
		return n.Point
	}
	rest := d.text[d.offsetOf(n.Point):]
	for strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "!") { // An anchor or a tag.
		rest = strings.TrimLeftFunc(strings.TrimLeftFunc(rest, isInk), unicode.IsSpace)
	}
	var quote byte
	switch {
	case rest == "":
		return n.Point
	case n.Style == Quoted:
		quote = rest[0]
		rest = rest[1:]
	case n.Style == Block:
		_, rest, _ = strings.Cut(rest, "\n")
	}
	offset = min(offset, len(n.Text))
	ink := 0
	for _, r := range n.Text[:offset] {
		if isInk(r) {
			ink++
		}
	}
	// At the end of the text, the place is just behind the last character.
	atEnd := strings.TrimSpace(n.Text[offset:]) == ""
	for rest != "" && (ink > 0 || !atEnd) {
		r, size := nextCharacter(rest, quote)
		if isInk(r) {
			ink--
			if ink < 0 {
				break
			}
		}
		rest = rest[size:]
	}
	return d.pointAt(len(d.text) - len(rest))
}

func isInk(r rune) bool { return !unicode.IsSpace(r) }

func nextCharacter(text string, quote byte) (r rune, size int) {
	switch {
	case quote == '\'' && strings.HasPrefix(text, "''"):
		return '\'', 2
	case quote == '"' && text[0] == '\\' && len(text) > 1:
		r, size = jsontree.Unescape(text)
		if size > 0 {
			return r, size
		}
		if strings.IndexByte(" \t\r\nvN_LP", text[1]) >= 0 {
			return ' ', 2
		}
		return '?', min(len(text), 2+map[byte]int{'x': 2, 'U': 8}[text[1]])
	}
	return utf8.DecodeRuneInString(text)
}
