// Package shape describes a contract: its kinds, their types, rules and gates. The spec loader
// builds the description, and the interpreter and every generator read it. Generated packages carry
// it as JSON. It serves that code and envgen itself, and its names may change.
package shape

import (
	"encoding/json"
	"fmt"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// Contract is a checked spec. After Link it is read-only and safe to share.
type Contract struct {
	Name string `json:"name"`
	// Version is a semantic version without a leading v.
	Version string `json:"version"`
	Doc     string `json:"doc,omitempty"`
	// LastJSONFence demands that the envelope be the content of the reply's last json fence.
	LastJSONFence bool `json:"lastJSONFence,omitempty"`
	// Within is the key of a command result that may hold the envelope.
	Within    string   `json:"within,omitempty"`
	Protected []string `json:"protected,omitempty"`
	// CustomGates names the gates that the consumer implements.
	CustomGates []string `json:"customGates,omitempty"`
	// HeldInGo is set where envelopes are read into generated Go types, so that the interpreter refuses
	// what a go_type cannot hold. Every other reader takes those values.
	HeldInGo bool `json:"-"`
	// Dialects are the schema dialects that the spec asks for.
	Dialects []string `json:"dialects,omitempty"`
	// Outdated says which older stamps are refused, because a migration applies to them.
	Outdated []Outdated `json:"outdated,omitempty"`
	// TestSuites are the commands that the tests gates run.
	TestSuites []Suite `json:"testSuites,omitempty"`
	Kinds      []*Kind `json:"kinds,omitempty"`
	// Types holds every declared type once: the kinds' own, the named ones, and each enum, object,
	// union and union member that was written in place.
	Types []*Type `json:"types,omitempty"`
}

// Kind is one sort of envelope, with all that it inherits filled in.
type Kind struct {
	Name string `json:"name"`
	Doc  string `json:"doc,omitempty"`
	// Type refers to an object or a union.
	Type *Type `json:"type"`
	// SelfReport holds for an envelope that claims success. If it is nil, every envelope does.
	SelfReport *Test `json:"selfReport,omitempty"`
	// Unlisted holds if SelfReport would read a string that an open enum does not list. It may be nil.
	Unlisted *Test   `json:"unlisted,omitempty"`
	Retries  Retries `json:"retries"`
	Gates    []Gate  `json:"gates,omitempty"`
	// Checks says what the gates will check, a sentence each, for the prompt.
	Checks []string `json:"checks,omitempty"`
	// Writes lists the globs that the agent may change: nil for anywhere, empty for nowhere.
	Writes []string `json:"writes,omitzero"`
	// Example is the valid document that prompts show.
	Example *jsontree.Value `json:"example,omitempty"`

	// Contract is set by Link.
	Contract *Contract `json:"-"`
}

// Retries holds the two budgets of corrections.
type Retries struct {
	Envelope int `json:"envelope"`
	Gates    int `json:"gates"`
}

// Kind returns the named kind, or nil.
func (c *Contract) Kind(name string) *Kind {
	for _, kind := range c.Kinds {
		if kind.Name == name {
			return kind
		}
	}
	return nil
}

// Unmarshal reads and links a contract that json.Marshal wrote.
func Unmarshal(data []byte) (*Contract, error) {
	contract := new(Contract)
	if err := json.Unmarshal(data, contract); err != nil {
		return nil, err
	}
	return contract, contract.Link()
}

// Link points each kind at the contract, and each reference that has no target yet at the declared
// type with its Go name.
func (c *Contract) Link() error {
	declared := make(map[string]*Type, len(c.Types))
	for _, t := range c.Types {
		declared[t.GoName] = t
	}
	var err error
	var link func(*Type)
	link = func(t *Type) {
		if t.Form == Ref && t.Target == nil {
			if t.Target = declared[t.Ref]; t.Target == nil {
				err = fmt.Errorf("contract %s refers to the undeclared type %s", c.Name, t.Ref)
			}
		}
		for _, part := range t.Parts() {
			link(part)
		}
	}
	for _, t := range c.Types {
		link(t)
	}
	for _, kind := range c.Kinds {
		kind.Contract = c
		link(kind.Type)
	}
	return err
}
