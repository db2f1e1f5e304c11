package testreport

import (
	"bufio"
	"bytes"
	"html"
	"strings"
)

// xmlScanner splits XML into tags and text. The standard decoder does not fit test reports: it holds
// a text of any length in memory, and refuses the control characters that Node writes.
type xmlScanner struct{ in *bufio.Reader }

// tag is an element's start or end, or a comment.
type tag struct {
	name       string
	attributes map[string]string
	// keys has the names of the first attributes in order, each with a space behind it.
	keys string
	// An empty element both opens and closes.
	opens, closes bool
	comment       string
}

// next returns the next tag. The text before it is added to text, unless that is nil.
func (s xmlScanner) next(text *excerpt) (tag, error) {
	for {
		var raw excerpt
		into := &raw
		if text == nil {
			into = nil
		}
		if err := s.until("<", into); err != nil {
			return tag{}, err
		}
		if text != nil {
			text.add(html.UnescapeString(raw.String()))
		}
		var err error
		switch {
		case s.skip("![CDATA["):
			err = s.until("]]>", text)
		case s.skip("!--"):
			var comment excerpt
			err = s.until("-->", &comment)
			return tag{comment: strings.TrimSpace(comment.String())}, err
		case s.skip("?"), s.skip("!"):
			err = s.until(">", nil)
		default:
			return s.element()
		}
		if err != nil {
			return tag{}, err
		}
	}
}

func (s xmlScanner) skip(prefix string) bool {
	// The first byte is tried alone, so that the scanner never waits for bytes past the document's end.
	for _, size := range []int{1, len(prefix)} {
		if data, _ := s.in.Peek(size); string(data) != prefix[:size] {
			return false
		}
	}
	_, _ = s.in.Discard(len(prefix)) // These bytes were peeked, so they are there.
	return true
}

// until consumes all up to and including end, and adds what came before it to into, unless that is nil.
func (s xmlScanner) until(end string, into *excerpt) error {
	for {
		data, err := s.in.Peek(max(s.in.Buffered(), len(end)))
		if err != nil {
			return err
		}
		size := bytes.Index(data, []byte(end))
		found := size >= 0
		if !found {
			size = len(data) - len(end) + 1
		}
		if into != nil {
			into.add(string(data[:size]))
		}
		if found {
			_, err = s.in.Discard(size + len(end))
			return err
		}
		_, _ = s.in.Discard(size)
	}
}

func (s xmlScanner) element() (tag, error) {
	const maxWord = 100
	t := tag{closes: s.skip("/")}
	t.opens = !t.closes
	var word []byte
	key := ""
	for {
		c, err := s.in.ReadByte()
		if err != nil {
			return t, err
		}
		if !strings.ContainsRune(" \t\r\n=/>\"'", rune(c)) {
			if len(word) < maxWord {
				word = append(word, c)
			}
			continue
		}
		if t.name == "" {
			t.name = string(word)
		} else if len(word) > 0 {
			key = string(word)
		}
		word = word[:0]
		switch c {
		case '/':
			t.closes = true
		case '>':
			return t, nil
		case '"', '\'':
			if err := s.attribute(&t, key, string(c)); err != nil {
				return t, err
			}
		}
	}
}

func (s xmlScanner) attribute(t *tag, key, quote string) error {
	const maxKeys = 100
	if t.name == "testsuite" && len(t.keys) < maxKeys {
		t.keys += key + " "
	}
	switch key {
	case "name", "classname", "file", "line", "assertions", "message", "status", "type":
	default:
		return s.until(quote, nil)
	}
	var value excerpt
	err := s.until(quote, &value)
	if t.attributes == nil {
		t.attributes = map[string]string{}
	}
	t.attributes[key] = html.UnescapeString(value.String())
	return err
}
