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
	size := blockSize
	if len(d.block) > 0 {
		// Strings take about half of a long document, and a few large blocks cost less than many small
		// ones. The first block is small, or a reply of many small objects would allocate gigabytes.
		size = min(max((len(d.text)-d.pos)/2, blockSize), largestBlock)
	}
	d.block = make([]byte, max(size, 2*length+more))
	d.used = 0
	copy(d.block, begun)
}

// A short string keeps its whole block alive. Only a long document has blocks above blockSize.
const (
	blockSize    = 4 << 10
	largestBlock = 32 << 10
)

// cut returns one new element of a shared block.
func cut[T any](block *[]T, size int) *T {
	if len(*block) == 0 {
		*block = make([]T, size)
	}
	element := &(*block)[0]
	*block = (*block)[1:]
	return element
}
