package citation

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"unicode"
	"unicode/utf8"

	"github.com/envgen/envgen/internal/system/textfile"
)

const (
	// maxFileBytes is the size of the largest file in which lines and quotes are looked up.
	maxFileBytes = 128 << 20
	// maxWork is how many bytes one run may read and search. Without it, many false quotes in a large
	// file would take their number times its size.
	maxWork = 2 << 30
	// sniffBytes is how far git looks for a NUL to call a file binary.
	sniffBytes = 8000
)

var (
	errBinary   = errors.New("a binary file, which has no lines")
	errTooLarge = fmt.Errorf("over %d MiB, which is the limit for looking up a line or a quote", maxFileBytes>>20)
	errNoWork   = fmt.Errorf("not looked up: the citations are past the limit of %d GiB of searching", maxWork>>30)
)

// text is a file without its white space, so that a quote is found however it is spaced.
type text struct {
	packed []byte
	// ends has the offset in packed at which each line ends.
	ends []int32
}

// budget is how many bytes a run may still read and search.
type budget int64

func (b *budget) read(r io.Reader) (*text, error) {
	if *b <= 0 {
		return nil, errNoWork
	}
	decoded := bufio.NewReaderSize(textfile.NewReader(r), sniffBytes)
	// An error shows again when the rest is read.
	if start, _ := decoded.Peek(sniffBytes); bytes.IndexByte(start, 0) >= 0 {
		return nil, errBinary
	}
	content, err := textfile.Read(decoded, maxFileBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		*b -= maxFileBytes
		return nil, errTooLarge
	}
	*b -= budget(len(content))
	if err != nil {
		return nil, err
	}
	t := &text{packed: content[:0], ends: make([]int32, 0, bytes.Count(content, []byte("\n"))+1)}
	// The packed text is never longer than what has been read, so it can take that place.
	for line := range bytes.Lines(content) {
		t.packed = pack(t.packed, line)
		t.ends = append(t.ends, int32(len(t.packed)))
	}
	return t, nil
}

// pack appends all but the white space of source to packed. It keeps bytes that are not UTF-8.
func pack(packed, source []byte) []byte {
	for len(source) > 0 {
		if c := source[0]; c > ' ' && c < utf8.RuneSelf {
			packed, source = append(packed, c), source[1:]
			continue
		}
		r, size := utf8.DecodeRune(source)
		if !unicode.IsSpace(r) {
			packed = append(packed, source[:size]...)
		}
		source = source[size:]
	}
	return packed
}

func (t *text) lineCount() int { return len(t.ends) }

// find returns the line at which a packed quote starts, or 0. If lines is not zero, some of the quote
// must be on them.
func (b *budget) find(t *text, quote []byte, lines span) (int, error) {
	if *b <= 0 {
		return 0, errNoWork
	}
	from := 0
	to := len(t.packed)
	if lines != (span{}) {
		if lines.first > 1 {
			from = max(0, int(t.ends[lines.first-2])-len(quote)+1)
		}
		to = min(to, int(t.ends[lines.last-1])+len(quote)-1)
	}
	at := bytes.Index(t.packed[from:max(from, to)], quote)
	if at < 0 {
		*b -= budget(max(0, to-from))
		return 0, nil
	}
	*b -= budget(at + len(quote))
	return 1 + sort.Search(len(t.ends), func(i int) bool { return int(t.ends[i]) > from+at }), nil
}
