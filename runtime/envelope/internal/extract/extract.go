// Package extract finds the last top-level JSON object of an agent's reply. It reads the reply as
// Markdown, so an object in a code sample is not a claim. It never settles for an earlier or a
// nested object, and it refuses a reply whose last word is in doubt.
package extract

import (
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Options adjusts Last.
type Options struct {
	MaxDepth int
	// FenceOnly demands that the object be the content of the last json fence.
	FenceOnly bool
	// Fast is offered each object first. If it reads one whole, no tree is built for it.
	Fast func(text string, start int) (end int, ok bool)
	// Retracts reports whether a key with this value could take back a claim of success, as
	// "status" with "fail" does. Both are in lower case. If Retracts is nil, any value could.
	Retracts func(key, value string) bool
}

// Block is an object that was read whole.
type Block struct {
	// Text[Start:End] is the object. Text is the reply, or the content of a reply that is one string.
	Text       string
	Start, End int
	// Value is nil if Options.Fast read the object.
	Value   *jsontree.Value
	Repairs []jsontree.Repair
}

// Fault says why a reply has no envelope.
type Fault struct {
	Reason Reason
	// Syntax is set for Broken.
	Syntax *jsontree.SyntaxError
	// Offset is where in Text the trouble starts.
	Text   string
	Offset int
}

// Reason is a sort of Fault.
type Reason int

// The reasons.
const (
	NoObject Reason = iota
	Broken
	ClosedEarly
	Nested
	EmptyFence
	NotInFence
	UnclosedThink
	Tangled
	NotAnObject
	OnlySample
	InDoubt
)

// Last returns the reply's envelope.
func Last(reply string, options Options) (Block, *Fault) {
	content, quoted := wholeString(reply)
	if !quoted {
		return scan(reply, options)
	}
	block, fault := scan(content, options)
	unquoted := jsontree.Repair{Code: "quoted_reply", Message: "read the reply out of the JSON string that held it"}
	block.Repairs = append([]jsontree.Repair{unquoted}, block.Repairs...)
	return block, fault
}

func wholeString(reply string) (content string, ok bool) {
	start := jsontree.SkipBlank(reply, 0)
	if !strings.HasPrefix(reply[start:], `"`) {
		return "", false
	}
	value, end, err := new(jsontree.Reader).Read(reply, start)
	if err != nil || jsontree.SkipBlank(reply, end) < len(reply) {
		return "", false
	}
	return value.Text, true
}
