package wire

import "slices"

// Tuple walks the items of one tuple. After each Next, the caller reads the item at Index.
type Tuple struct {
	Index int64

	d           *Decoder
	least, most int64
}

// Tuple starts on a tuple that has between least and most items.
func (d *Decoder) Tuple(least, most int64) Tuple {
	return Tuple{Index: -1, d: d, least: least, most: most}
}

// Next moves to the next item. At the tuple's end it checks that none is missing.
func (t *Tuple) Next() (more bool) {
	if t.Index++; t.Index == 0 {
		more = t.d.first('[', ']')
	} else {
		more = t.d.more(']')
	}
	if more && t.Index >= t.most || !more && t.Index < t.least {
		t.d.GiveUp()
		return false
	}
	return more
}

// BeginTuple starts a tuple and reports whether to go on. It is told, for each optional item and then
// for the rest, whether it is there.
func (e *Encoder) BeginTuple(present ...bool) bool {
	if gap := slices.Index(present, false); gap >= 0 && slices.Contains(present[gap:], true) {
		e.fail("an item of the tuple is set after one that is absent")
	}
	return e.open('[')
}

// Item starts the next item of a list or a tuple. Its value comes next.
func (e *Encoder) Item() *Encoder {
	e.comma()
	return e
}

// EndTuple ends a tuple.
func (e *Encoder) EndTuple() { e.close(']') }
