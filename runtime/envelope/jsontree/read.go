package jsontree

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// DefaultMaxDepth is how deep objects and arrays may nest unless a Reader says otherwise.
const DefaultMaxDepth = 256

// MaxRepairs is how many repairs are reported for one value. Further ones are still made.
const MaxRepairs = 1000

// Parse reads one JSON document exactly as RFC 8259 has it. Its error is a *SyntaxError.
func Parse(text string) (*Value, error) {
	value, err := new(Reader).ReadAll(text)
	if err != nil {
		return nil, err
	}
	return value, nil
}

// Repair is one slip that was read as what it could only have meant.
type Repair struct {
	Path    string `json:"path"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// SyntaxError says where and why a text is not JSON.
type SyntaxError struct {
	Message string
	// Path is the value that was being read.
	Path string
	// CutOff is set if the text ended early, and TooDeep if it nests past the limit.
	CutOff, TooDeep bool
	// OpenQuote is the quote of the string that the text ends in, if it does.
	OpenQuote string
	// Offset counts bytes from the start of the text.
	Offset int
	text   string
}

// Position returns the line, and the column in code points, both from 1.
func (e *SyntaxError) Position() (line, column int) { return Position(e.text, e.Offset) }

// Position returns the line and the column of an offset.
func Position(text string, offset int) (line, column int) {
	before := text[:offset]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

func (e *SyntaxError) Error() string {
	line, column := e.Position()
	return fmt.Sprintf("line %d, column %d: %s", line, column, e.Message)
}

// Reader reads JSON values. Its zero value is strict.
type Reader struct {
	// Lenient turns on the repairs: comments, trailing commas, other quotes and the like.
	Lenient  bool
	MaxDepth int
	// Repairs lists what the last read repaired.
	Repairs []Repair
	// Objects has the offset of each object that the last read began, whether or not it failed.
	Objects []int

	text       string
	pos        int
	trail      Trail
	err        *SyntaxError
	maxRepairs int
}

// Read reads the value at text[start:] and returns the offset behind it.
func (r *Reader) Read(text string, start int) (value *Value, end int, err *SyntaxError) {
	return r.read(text, start, MaxRepairs)
}

// Try is Read for a caller that wants neither the value nor the repairs, whose paths are costly.
func (r *Reader) Try(text string, start int) (end int, err *SyntaxError) {
	_, end, err = r.read(text, start, 0)
	return end, err
}

func (r *Reader) read(text string, start, maxRepairs int) (value *Value, end int, err *SyntaxError) {
	*r = Reader{
		Lenient: r.Lenient, MaxDepth: r.MaxDepth, Objects: r.Objects[:0],
		text: text, pos: start, trail: Trail{r.trail.steps[:0]}, maxRepairs: maxRepairs,
	}
	if r.MaxDepth <= 0 {
		r.MaxDepth = DefaultMaxDepth
	}
	if value = r.value(); r.err != nil {
		return nil, r.pos, r.err
	}
	return value, r.pos, nil
}

// ReadAll reads a text that holds one value and nothing else.
func (r *Reader) ReadAll(text string) (*Value, *SyntaxError) {
	value, _, err := r.Read(text, 0)
	if err != nil {
		return nil, err
	}
	if r.peek(); r.pos < len(text) {
		r.unexpected("the end of the document")
		return nil, r.err
	}
	return value, nil
}

func (r *Reader) value() *Value {
	switch c := r.peek(); {
	case c == '{':
		return r.object()
	case c == '[':
		return r.array()
	case c == '-' || c-'0' <= 9:
		start := r.pos
		length, ok := NumberLen(r.text[start:])
		if r.pos += length; !ok {
			r.unexpected("a digit")
		}
		return &Value{Type: Number, Text: r.text[start:r.pos]}
	case r.atQuote():
		return NewString(r.quoted())
	}
	return r.literal()
}

func (r *Reader) literal() *Value {
	rest := r.text[r.pos:]
	word := rest[:WordLen(rest)]
	spelled := word
	if r.Lenient {
		if standard, ok := pythonLiterals[word]; ok {
			r.repaired("python_literal", "read "+word+" as "+standard)
			spelled = standard
		}
	}
	switch {
	case spelled == "null":
		r.pos += len(word)
		return NewNull()
	case spelled == "true" || spelled == "false":
		r.pos += len(word)
		return NewBool(spelled == "true")
	case word == rest && startsLiteral(word):
		r.pos = len(r.text)
	}
	r.unexpected("a value")
	return nil
}

var pythonLiterals = map[string]string{"True": "true", "False": "false", "None": "null"}

func startsLiteral(word string) bool {
	for python, standard := range pythonLiterals {
		if strings.HasPrefix(python, word) || strings.HasPrefix(standard, word) {
			return true
		}
	}
	return false
}

func (r *Reader) array() *Value {
	array := NewArray()
	for more := r.open(']'); more; more = r.next(']') {
		r.trail.Index(len(array.Items))
		array.Items = append(array.Items, r.value())
		r.trail.Back()
	}
	return array
}

func (r *Reader) object() *Value {
	object := NewObject()
	r.Objects = append(r.Objects, r.pos)
	for more := r.open('}'); more; more = r.next('}') {
		key := r.key()
		if r.err != nil {
			break
		}
		r.trail.Key(key)
		object.Members = append(object.Members, Member{key, r.value()})
		r.trail.Back()
	}
	return object
}

func (r *Reader) key() (key string) {
	r.peek()
	switch length := BareKeyLen(r.text[r.pos:]); {
	case r.atQuote():
		key = r.quoted()
	case r.Lenient && length > 0:
		key = r.text[r.pos : r.pos+length]
		r.pos += length
		r.trail.Key(key)
		r.repaired("bare_key", "read a key that has no quotes")
		r.trail.Back()
	default:
		r.unexpected("a key in double quotes")
	}
	if r.err == nil && !r.take(':') {
		r.unexpected(`":"`)
	}
	return key
}

// BareKeyLen returns the length of the key without quotes that text starts with, or 0.
func BareKeyLen(text string) int {
	if text == "" || text[0] == '-' || text[0]-'0' <= 9 {
		return 0
	}
	return WordLen(text)
}

// open steps into an object or array and reports whether it has content.
func (r *Reader) open(closer byte) bool {
	if len(r.trail.steps) >= r.MaxDepth {
		r.fail(fmt.Sprintf("objects and lists nest more than %d deep", r.MaxDepth))
		r.err.TooDeep, r.err.Path = true, ""
		return false
	}
	r.pos++
	return !r.take(closer)
}

// next steps over what follows an item and reports whether another one comes.
func (r *Reader) next(closer byte) bool {
	switch {
	case r.err != nil || r.take(closer):
		return false
	case !r.take(','):
		r.unexpected(`"," or "` + string(closer) + `"`)
		return false
	case r.Lenient && r.take(closer):
		r.repaired("trailing_comma", "dropped a trailing comma")
		return false
	}
	return true
}

func (r *Reader) take(c byte) bool {
	if r.peek() != c {
		return false
	}
	r.pos++
	return true
}

// peek moves to the next token and returns its first byte, or 0 at the end.
func (r *Reader) peek() byte {
	for r.pos < len(r.text) {
		c := r.text[r.pos]
		if c == ' ' || c == '\n' || c == '\t' || c == '\r' {
			r.pos++
			continue
		}
		if !r.Lenient {
			return c
		}
		length, what := filler(r.text[r.pos:])
		if length == 0 {
			return c
		}
		r.pos += length
		r.repaired(what.code, what.message)
	}
	return 0
}

func (r *Reader) repaired(code, message string) {
	if len(r.Repairs) >= r.maxRepairs {
		return
	}
	repair := Repair{r.trail.String(), code, message}
	if n := len(r.Repairs); n == 0 || r.Repairs[n-1] != repair {
		r.Repairs = append(r.Repairs, repair)
	}
}

func (r *Reader) unexpected(want string) {
	if r.pos == len(r.text) {
		r.fail("the text ends where " + want + " should be")
		return
	}
	if rest := r.text[r.pos:]; strings.HasPrefix(rest, "\ufeff") || strings.HasPrefix(rest, "\xff\xfe") || strings.HasPrefix(rest, "\xfe\xff") {
		r.fail("found a byte order mark; JSON is UTF-8 without one")
	}
	found, _, _ := strings.Cut(Clip(r.text[r.pos:], 20), "\n")
	r.fail(fmt.Sprintf("expected %s, found %q", want, strings.TrimSuffix(found, "\r")))
}

func (r *Reader) fail(message string) {
	if r.err == nil {
		r.err = &SyntaxError{Message: message, Path: r.trail.String(), CutOff: r.pos == len(r.text), Offset: r.pos, text: r.text}
	}
}
