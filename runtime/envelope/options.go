package envelope

import (
	"fmt"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/wire"
)

// The limits that hold unless an Option sets others.
const (
	DefaultMaxBytes = 16 << 20
	DefaultMaxDepth = jsontree.DefaultMaxDepth
)

// Option adjusts one call that reads a reply or a document.
type Option func(settings) settings

type settings struct {
	maxBytes, maxDepth int
	noRepair, cutShort bool
}

// WithoutRepair refuses a reply that would need a repair.
func WithoutRepair() Option { return func(s settings) settings { s.noRepair = true; return s } }

// CutShort says that the agent's turn ended early, at a token limit for example. The reply is then
// refused whatever it holds, since its last object may be a draft.
func CutShort() Option { return func(s settings) settings { s.cutShort = true; return s } }

// MaxBytes sets the size past which the input is refused unread.
func MaxBytes(n int) Option { return func(s settings) settings { s.maxBytes = n; return s } }

// MaxDepth sets how deep objects and lists may nest, from 1 to 10,000.
func MaxDepth(n int) Option {
	return func(s settings) settings { s.maxDepth = min(max(n, 1), wire.MaxDepth); return s }
}

func apply(options []Option) settings {
	s := settings{maxBytes: DefaultMaxBytes, maxDepth: DefaultMaxDepth}
	for _, option := range options {
		s = option(s)
	}
	return s
}

// admit refuses what need not be looked at.
func (s settings) admit(kind string, size int) *Error {
	switch {
	case s.cutShort:
		return refusal(kind, ErrCutOff, Problem{Code: "cut_off", Message: "the turn was cut short, so its last object may be a draft"})
	case size > s.maxBytes:
		return refusal(kind, ErrLimit, Problem{Code: "too_large", Message: fmt.Sprintf("the text is longer than the limit of %d bytes", s.maxBytes)})
	}
	return nil
}
