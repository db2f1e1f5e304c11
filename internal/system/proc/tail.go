package proc

import (
	"strings"
	"sync"
)

// Tail is a writer that keeps only the last bytes written. It is safe for concurrent use.
type Tail struct {
	mu      sync.Mutex
	limit   int
	kept    []byte
	written int64
}

// NewTail returns a Tail that keeps limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written += int64(len(p))
	t.kept = append(t.kept, t.last(p)...)
	if len(t.kept) > 2*t.limit {
		t.kept = append(t.kept[:0], t.last(t.kept)...)
	}
	return len(p), nil
}

func (t *Tail) last(p []byte) []byte { return p[max(0, len(p)-t.limit):] }

// String returns the tail as valid UTF-8, behind "..." if more was written.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(string(t.last(t.kept)), "\uFFFD")
	if t.written > int64(t.limit) {
		return "..." + strings.TrimPrefix(text, "\uFFFD")
	}
	return text
}
