package loop

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/runtime/envelope"
)

// terms are what a phase is judged by, beside its kind.
type terms struct {
	// Gates and Writes replace the kind's unless they are nil.
	Gates  []gates.Gate `json:"gates"`
	Writes []string     `json:"writes"`
	// Protected adds to what the contract protects.
	Protected []string               `json:"protected,omitempty"`
	Fields    []envelope.CustomField `json:"fields,omitempty"`
	Choices   map[string][]string    `json:"choices,omitempty"`
	Expect    map[string]any         `json:"expect,omitempty"`
	// GateEnv, unless it is nil, names the only variables that the gates' commands inherit.
	GateEnv []string `json:"gate_env"`
}

func termsOf(p *Phase) terms {
	return terms{
		Gates:     p.Gates,
		Writes:    p.Writes,
		Protected: p.Snapshots.Protected,
		Fields:    p.Fields,
		Choices:   p.Choices,
		Expect:    p.Expect,
		GateEnv:   p.GateEnv,
	}
}

// demanding returns the terms of a snapshot's first phase with what a later caller demands as well.
// That caller can ask more of the envelope and protect more, but cannot loosen anything.
func (t terms) demanding(later terms) terms {
	for _, field := range later.Fields {
		if !slices.ContainsFunc(t.Fields, func(f envelope.CustomField) bool { return f.Name == field.Name }) {
			t.Fields = append(t.Fields, field)
		}
	}
	t.Expect = merged(later.Expect, t.Expect)
	t.Choices = merged(later.Choices, t.Choices)
	t.Protected = slices.Concat(t.Protected, later.Protected)
	if t.GateEnv == nil {
		t.GateEnv = later.GateEnv
	}
	return t
}

// merged returns the entries of both maps. Where both have a key, the stronger one's value stays.
func merged[V any](weaker, stronger map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, weaker)
	maps.Copy(all, stronger)
	return all
}

// narrow returns the kind with the fields, choices and values that the terms demand.
func narrow[T any](kind *envelope.Kind[T], t terms) (_ *envelope.Kind[T], err error) {
	if len(t.Fields) > 0 {
		if kind, err = kind.WithFields(t.Fields...); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(t.Choices)) {
		if kind, err = kind.WithChoices(path, t.Choices[path]...); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(t.Expect)) {
		if kind, err = kind.Expect(path, t.Expect[path]); err != nil {
			return nil, err
		}
	}
	return kind, nil
}

// newChecker applies the terms to a kind.
func newChecker[T any](kind *envelope.Kind[T], t terms, custom []CustomGate[T]) (*gates.Checker[T], error) {
	kind, err := narrow(kind, t)
	if err := errors.Join(err, environ.CheckNames(t.GateEnv)); err != nil {
		return nil, err
	}
	checker := gates.For(kind)
	if t.Gates != nil {
		checker.Gates = t.Gates
	}
	if t.Writes != nil {
		checker.Boundary.Writes = t.Writes
	}
	if t.GateEnv != nil {
		checker.Env = environ.Seal(os.Environ(), t.GateEnv)
	}
	for _, glob := range t.Protected {
		if !slices.Contains(checker.Boundary.Protected, glob) {
			checker.Boundary.Protected = append(checker.Boundary.Protected, glob)
		}
	}
	for _, gate := range custom {
		if gate.Func == nil || checker.Custom[gate.Name] != nil {
			return nil, fmt.Errorf("the gate %q needs exactly one function", gate.Name)
		}
		checker.Add(gate.Name, gate.Func)
	}
	return checker, nil
}

// validateChecker finds the mistakes in a call. A gate that the spec declares and nobody supplies
// is no mistake: it is a gate that cannot run.
func validateChecker[T any](checker *gates.Checker[T]) error {
	supplied := *checker
	supplied.Gates = slices.DeleteFunc(slices.Clone(checker.Gates), func(gate gates.Gate) bool {
		return slices.Contains(checker.Kind.Shape().Contract.CustomGates, gate.Name)
	})
	return supplied.Validate()
}
