package golang

import "bytes"

// tidy turns what jennifer renders into what gofmt would make of it, in one pass over the bytes.
// Running gofmt itself would take about as long as all the rest of the generator.
//
// jennifer breaks the lines, but it indents nothing and puts a space between most tokens, so tidy has
// little more to do than to indent and to remove spaces. That is enough because this package writes a
// plain subset of Go:
//   - no two lines have columns to align, which is what spaced is for;
//   - a block is never on one line, and a literal of several lines is made by composite;
//   - there is no index expression and no arithmetic, so *, & and - are always prefixes.
//
// The tests compare the output for every golden and random spec with gofmt's.
func tidy(source []byte) []byte {
	t := tidier{out: make([]byte, 0, len(source)+len(source)/8)}
	for source = bytes.TrimLeft(source, " \n"); len(source) > 0; {
		source = t.line(source)
		rest := bytes.TrimLeft(source, " \n")
		t.out = append(t.out, '\n')
		if len(rest) > 0 && bytes.Count(source[:len(source)-len(rest)], []byte("\n")) > 1 {
			t.out = append(t.out, '\n')
		}
		source = rest
	}
	return t.out
}

type tidier struct {
	out []byte
	// open has, for each bracket that is still open, the indentation of the line that opened it.
	open []int
}

// line writes the line at the start of source, and returns what is left from its line break on.
func (t *tidier) line(source []byte) []byte {
	indent := t.indentation(source)
	for range indent {
		t.out = append(t.out, '\t')
	}
	start, i := len(t.out), 0
	for i < len(source) && source[i] != '\n' {
		length := 1
		switch source[i] {
		case ' ':
			if i++; needsSpace(t.out[start:], source[i:]) {
				t.out = append(t.out, ' ')
			}
			continue
		case ',':
			if t.out, i = append(t.out, ','), i+1; source[i] != '\n' {
				t.out = append(t.out, ' ')
			}
			continue
		case '(', '{':
			if source[i+1] == '\n' && string(lastWord(t.out)) == "struct" {
				t.out = append(t.out, ' ')
			}
			t.open = append(t.open, indent)
		case ')', '}':
			t.open = t.open[:len(t.open)-1]
		case '"', '`', '/':
			length = verbatimLength(source[i:])
		default:
			for i+length < len(source) && isWordByte(source[i+length]) {
				length++
			}
		}
		t.out, i = append(t.out, source[i:i+length]...), i+length
	}
	return source[i:]
}

func (t *tidier) indentation(line []byte) int {
	if len(t.open) == 0 {
		return 0
	}
	outer := t.open[len(t.open)-1]
	if line[0] == ')' || line[0] == '}' || bytes.HasPrefix(line, []byte("case ")) || bytes.HasPrefix(line, []byte("default:")) {
		return outer
	}
	return outer + 1
}

// verbatimLength measures the comment or the string literal at the start of source.
func verbatimLength(source []byte) int {
	switch source[0] {
	case '/':
		return len(bytes.TrimRight(source[:bytes.IndexByte(source, '\n')], " "))
	case '`':
		return bytes.IndexByte(source[1:], '`') + len("``")
	}
	i := 1
	for ; source[i] != '"'; i++ {
		if source[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// needsSpace reports whether gofmt has a space between the start of a line and what follows it.
func needsSpace(before, after []byte) bool {
	if len(after) == 0 {
		return false
	}
	switch before[len(before)-1] {
	case ' ', '.', '*', '!', '-':
		return false
	case '&':
		return bytes.HasSuffix(before, []byte("&&"))
	case ']':
		return after[0] == '`' // A struct tag follows a generic type.
	}
	switch after[0] {
	case ' ', '\n':
		return false
	case '.':
		return after[1] == '.'
	case ':':
		return after[1] == '='
	case '[':
		return after[1] == ']'
	case '{':
		return after[1] == '\n'
	case '(':
		return !isCallee(before)
	}
	return true
}

// isCallee reports whether the start of a line ends in a name that takes arguments or parameters.
func isCallee(before []byte) bool {
	switch word := lastWord(before); string(word) {
	case "", "case", "const", "if", "import", "return":
		return false
	case "func":
		return len(word) < len(before) // At the start of a line, a method's receiver follows.
	}
	return true
}

func lastWord(text []byte) []byte {
	start := len(text)
	for start > 0 && isWordByte(text[start-1]) {
		start--
	}
	return text[start:]
}

func isWordByte(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' || c >= 0x80 }
