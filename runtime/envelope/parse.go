package envelope

import (
	"github.com/envgen/envgen/runtime/envelope/internal/extract"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/wire"
)

// Repair is one slip in a reply that was read as what it could only have meant.
type Repair = jsontree.Repair

// Reading is an envelope with all that was learned in reading it.
type Reading[T any] struct {
	Value *T
	// Repairs lists the first thousand repairs.
	Repairs []Repair
	// Custom holds the values of the fields that WithFields added.
	Custom CustomValues

	// A reading from the fast path has no tree until one is asked for.
	document *Document
	source   string
	kind     *loaded
}

// Document returns the envelope as it was read, with its defaults and its custom fields.
func (r *Reading[T]) Document() *Document {
	if r.document != nil {
		return r.document
	}
	// The fast path accepts only what the interpreter does.
	document, _ := checkText(r.kind.Name, r.kind.Type, r.kind.Contract, r.source, unlimited)
	return document
}

// Parse returns the envelope of an agent's reply: its last top-level JSON object, repaired and
// validated. An object in a code sample or in reasoning does not count. If the last one is broken,
// cut off or invalid, or if later text puts it in doubt, the reply is refused with an *Error.
func (k *Kind[T]) Parse(reply string, options ...Option) (*T, error) {
	reading, err := k.Read(reply, options...)
	if err != nil {
		return nil, err
	}
	return reading.Value, nil
}

// Read is Parse for a caller that wants the repairs or the custom fields too.
func (k *Kind[T]) Read(reply string, options ...Option) (*Reading[T], error) {
	s, kind := apply(options), k.load()
	reading := &Reading[T]{kind: kind}
	search := extract.Options{FenceOnly: kind.Contract.LastJSONFence, Retracts: retracts(kind.Kind)}
	if k.hasFastPath() {
		search.Fast = func(text string, start int) (end int, sure bool) {
			mode := wire.Mode{MaxDepth: s.maxDepth, Placeholders: kind.placeholders}
			reading.Value, end, sure = wire.Decode(text, start, mode, k.codec.Decode)
			return end, sure
		}
	}
	block, refused := lastBlock(k.name, reply, search, s)
	if refused != nil {
		return nil, refused
	}
	if block.Value == nil {
		reading.Repairs, reading.source = block.Repairs, block.Text[block.Start:block.End]
		return reading, nil
	}
	c := checker{contract: kind.Contract, reply: true, noRepair: s.noRepair, maxDepth: s.maxDepth, repairs: block.Repairs}
	c.oldestRead = kind.Contract.OldestRead(kind.Type)
	reading.document = c.envelope(kind.Type, block.Value)
	if refused := c.refusal(k.name); refused != nil {
		return nil, refused
	}
	reading.Repairs, reading.Custom = c.repairs, CustomValues{k.custom, reading.document}
	var err error
	if reading.Value, err = k.typed(reading.document); err != nil {
		return nil, err
	}
	return reading, nil
}

// LastJSONBlock returns the last top-level JSON object of a text, fenced or not, by the rules of
// Parse. The result is valid JSON: as it was written, or written anew if it needed a repair.
func LastJSONBlock(text string, options ...Option) (string, error) {
	block, refused := lastBlock("reply", text, extract.Options{}, apply(options))
	switch {
	case refused != nil:
		return "", refused
	case len(block.Repairs) > 0:
		return block.Value.String(), nil
	}
	return block.Text[block.Start:block.End], nil
}

func lastBlock(name, reply string, search extract.Options, s settings) (extract.Block, *Error) {
	if err := s.admit(name, len(reply)); err != nil {
		return extract.Block{}, err
	}
	search.MaxDepth = s.maxDepth
	block, fault := extract.Last(reply, search)
	switch {
	case fault != nil:
		return block, faultRefusal(name, fault)
	case s.noRepair && len(block.Repairs) > 0:
		if _, _, err := (&jsontree.Reader{MaxDepth: s.maxDepth}).Read(block.Text, block.Start); err != nil {
			return block, syntaxRefusal(name, err)
		}
		return block, refusal(name, ErrSyntax, Problem{Code: "syntax", Message: "the reply is a JSON string; write the object itself"})
	}
	return block, nil
}
