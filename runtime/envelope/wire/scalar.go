package wire

import (
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// null steps over a null and reports whether there was one.
func (d *Decoder) null() bool {
	if d.peek() == 'n' && strings.HasPrefix(d.text[d.pos:], "null") {
		d.pos += len("null")
		return true
	}
	return false
}

// Bool reads true or false.
func (d *Decoder) Bool() bool {
	d.peek()
	switch rest := d.text[d.pos:]; {
	case len(rest) >= 4 && rest[:4] == "true":
		d.pos += 4
		return true
	case len(rest) >= 5 && rest[:5] == "false":
		d.pos += 5
	default:
		d.GiveUp()
	}
	return false
}

// NullableBool reads true, false or null.
func (d *Decoder) NullableBool() *bool {
	if d.null() {
		return nil
	}
	b := cut(&d.bools, 64)
	*b = d.Bool()
	return b
}

// Int reads a whole number.
func (d *Decoder) Int() int64 {
	d.peek()
	text, start := d.text, d.pos
	var n int64
	end := start
	for ; end < len(text) && text[end]-'0' <= 9; end++ {
		n = n*10 + int64(text[end]-'0')
	}
	digits := end - start
	if (digits == 1 || digits > 1 && digits <= 18 && text[start] != '0') && end < len(text) && text[end] != '.' && text[end]|0x20 != 'e' {
		d.pos = end
		return n
	}
	n, ok := (&jsontree.Value{Type: jsontree.Number, Text: d.numberText()}).Int()
	if !ok {
		d.GiveUp()
	}
	return n
}

// NullableInt reads a whole number or null.
func (d *Decoder) NullableInt() *int64 {
	if d.null() {
		return nil
	}
	n := cut(&d.ints, 32)
	*n = d.Int()
	return n
}

// Number reads a number.
func (d *Decoder) Number() float64 {
	f, err := strconv.ParseFloat(d.numberText(), 64)
	if err != nil {
		d.GiveUp()
	}
	return f
}

func (d *Decoder) numberText() string {
	d.peek()
	start := d.pos
	length, ok := jsontree.NumberLen(d.text[start:])
	if !ok {
		d.GiveUp()
		return ""
	}
	d.pos += length
	return d.text[start:d.pos]
}
