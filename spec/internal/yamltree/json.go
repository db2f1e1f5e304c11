package yamltree

import (
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// jsonReader adds places to a text that is known to be JSON.
type jsonReader struct {
	*Document
	scalars jsontree.Reader
	pos     int
	at      Point
}

func (r *jsonReader) advance(to int) {
	for ; r.pos < to; r.pos++ {
		if r.at.Line < len(r.lineStarts) && r.pos+1 == r.lineStarts[r.at.Line] {
			r.at = Point{r.at.Line + 1, 1}
		} else if utf8.RuneStart(r.text[r.pos]) {
			r.at.Column++
		}
	}
}

// peek skips to the next value or closing bracket.
func (r *jsonReader) peek() byte {
	r.advance(len(r.text) - len(strings.TrimLeft(r.text[r.pos:], " \t\r\n,:")))
	return r.text[r.pos]
}

func (r *jsonReader) value() *Node {
	first := r.peek()
	n := &Node{Document: r.Document, Point: r.at}
	switch first {
	case '[':
		n.Kind = List
		for r.advance(r.pos + 1); r.peek() != ']'; {
			n.addItem(r.value())
		}
	case '{':
		n.Kind = Map
		seen := keySet{}
		for r.advance(r.pos + 1); r.peek() != '}'; {
			seen.add(r.Document, n, Entry{r.value(), r.value()})
		}
	default:
		v, end, _ := r.scalars.Read(r.text, r.pos)
		n.Style = Quoted
		n.Text = v.Text
		if v.Type != jsontree.String {
			n.Style = Literal
			n.Text = v.String()
		}
		r.advance(end)
		return n
	}
	r.advance(r.pos + 1)
	return n
}
