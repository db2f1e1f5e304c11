package wire

import "unsafe"

// Small values are cut from shared blocks, since an allocation costs as much as reading a field.
type blocks struct {
	// block[:used] holds the strings that were handed out, and is never written again.
	block []byte
	used  int

	strings []string
	ints    []int64
	bools   []bool
}

// Borrow returns data as a text for Decode, without a copy. Nothing that Decode returns refers to it.
func Borrow(data []byte) string { return asString(data) }

func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// makeRoom lets the string that is being read, of length bytes so far, grow by more.
func (d *Decoder) makeRoom(length, more int) {
	if d.used+length+more <= len(d.block) {
		return
	}
	begun := d.block[d.used:][:length]
	d.block = make([]byte, max(blockSize, 2*length+more))
	d.used = 0
	copy(d.block, begun)
}

// blockSize is how much memory one short string can keep alive.
// Larger blocks make a reply of many small objects allocate gigabytes.
const blockSize = 4096

// cut returns one new element of a shared block.
func cut[T any](block *[]T, size int) *T {
	if len(*block) == 0 {
		*block = make([]T, size)
	}
	element := &(*block)[0]
	*block = (*block)[1:]
	return element
}
