// Package migrate carries stored envelopes from a released version of a contract to the current one.
//
// A document is checked against the version that wrote it, taken through each later major version
// by the steps under "migrations" in the spec, restamped and validated. A value that has nowhere to
// go is an error. The input is never changed.
//
// A generated package has a MigrateK function for each kind K, and its [History] as ContractHistory.
package migrate

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// History is a contract with its earlier major versions. It is safe for concurrent use.
//
// The generator sets its fields. They are plain so that a program that never migrates does not link them.
type History struct {
	// Earlier is a JSON array of [shape.Era], oldest first, or empty.
	Earlier string
	// Current returns the contract that documents are carried to.
	Current func() *shape.Contract

	once sync.Once
	eras []*shape.Era
	err  error
	// routes holds a []*route for each name of a kind that was asked for.
	routes sync.Map
}

// Option changes how documents are migrated.
type Option func(*options)

type options struct {
	from string
	drop []string
}

// From gives the version of documents that carry no stamp, or the stamp of no release.
func From(version string) Option { return func(o *options) { o.from = version } }

// Drop discards the values at these paths, such as files[].debug, before anything else. It is for
// keys that stored documents have and that no version declares.
func Drop(paths ...string) Option { return func(o *options) { o.drop = append(o.drop, paths...) } }

// Document migrates one JSON document and returns it as compact JSON. The kind may be given by a
// name that it once had. A document that cannot be migrated gives an [*Error].
func (h *History) Document(kind string, data []byte, opts ...Option) ([]byte, error) {
	j, err := h.newJob(kind, opts)
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, tooLarge()
	}
	doc, refusal := parse(string(data))
	if refusal == nil {
		refusal = j.migrate(doc)
	}
	if refusal != nil {
		return nil, refusal
	}
	return []byte(doc.String()), nil
}

// Typed migrates one JSON document and decodes it. Generated MigrateK functions call it.
func Typed[T any](h *History, kind *envelope.Kind[T], data []byte, opts ...Option) (*T, error) {
	migrated, err := h.Document(kind.Name(), data, opts...)
	if err != nil {
		return nil, err
	}
	return kind.Decode(migrated)
}

func (h *History) load() {
	if h.Earlier != "" {
		h.err = json.Unmarshal([]byte(h.Earlier), &h.eras)
	}
	for _, era := range h.eras {
		if h.err == nil {
			h.err = era.Contract.Link()
		}
	}
	h.eras = append(h.eras, &shape.Era{Contract: h.Current()})
}

// job is one kind's routes with the caller's options.
type job struct {
	// routes holds the way on from each era, oldest first.
	routes []*route
	from   *route
	drop   []shape.Path
}

func (h *History) newJob(kind string, opts []Option) (*job, error) {
	if h.once.Do(h.load); h.err != nil {
		return nil, fmt.Errorf("the contract's history is damaged; generate it again: %w", h.err)
	}
	routes, ok := h.routes.Load(kind)
	if !ok {
		planned, err := plan(h.eras, kind)
		if err != nil {
			return nil, err
		}
		routes, _ = h.routes.LoadOrStore(kind, planned)
	}
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	j := &job{routes: routes.([]*route)}
	if o.from != "" {
		if j.from = j.routeFrom(o.from); j.from == nil {
			return nil, fmt.Errorf("cannot migrate from %q: %s", o.from, j.whyUnknown(o.from))
		}
	}
	for _, text := range o.drop {
		path, err := shape.ParsePath(text)
		if err != nil {
			return nil, fmt.Errorf("cannot drop: %w", err)
		}
		j.drop = append(j.drop, path)
	}
	return j, nil
}

// migrate changes doc in place.
func (j *job) migrate(doc *jsontree.Value) *Error {
	j.discard(doc)
	route, refusal := j.routeOf(doc)
	if refusal != nil {
		return refusal
	}
	stages := route.stages
	fail := func(at *shape.Contract, problems []envelope.Problem) *Error {
		return &Error{Version: at.Version, Problems: problems}
	}
	if len(stages) == 0 {
		return fail(route.start, []envelope.Problem{route.deadEnd})
	}
	if problems := check(stages[0].kind, doc); problems != nil {
		refusal = fail(route.start, problems)
		refusal.Invalid = true
		return refusal
	}
	if route.deadEnd.Code != "" {
		return fail(route.end, []envelope.Problem{route.deadEnd})
	}
	if len(stages) == 1 {
		stages = []*stage{{kind: stages[0].kind}, stages[0]} // Nothing moves, but it is restamped.
	}
	for i, to := range stages[1:] {
		h := newHop()
		if h.rearrange(stages[i], doc); h.problems == nil {
			h.settle(to.kind, doc)
		}
		if h.problems == nil {
			h.problems = check(to.kind, doc)
		}
		if h.problems != nil {
			h.explain(stages[i], doc)
			return fail(to.kind.Contract, h.problems)
		}
	}
	return nil
}

func (j *job) discard(doc *jsontree.Value) {
	for _, path := range j.drop {
		var vacated []slot
		follow(doc, slot{}, path, nil, func(_ *jsontree.Value, at slot, rest shape.Path, _ []slot) {
			if len(rest) == 0 {
				vacated = append(vacated, at)
			}
		})
		for _, at := range vacated {
			*at.value() = nil
		}
		newHop().closeGaps(doc, new(jsontree.Trail))
	}
}

func check(kind *shape.Kind, doc *jsontree.Value) []envelope.Problem {
	if _, problems := envelope.CheckValue(kind.Type, doc, kind.Contract); len(problems) > 0 {
		return problems
	}
	return nil
}
