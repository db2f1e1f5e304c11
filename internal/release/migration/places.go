package migration

import (
	"strconv"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// A comparison speaks of places, which name union members and tell lists from maps. A migration
// speaks of paths, which do neither. This file translates.

// TypedPlace is a place with the type that it has.
type TypedPlace struct {
	Place sample.Place
	Type  *shape.Type
}

// Inner returns the places one step inside t.
func Inner(t *shape.Type, at sample.Place) (places []TypedPlace) {
	switch t = t.Resolve(); t.Form {
	case shape.List:
		return []TypedPlace{{at.Then(sample.Item, ""), t.Elem}}
	case shape.Map:
		return []TypedPlace{{at.Then(sample.Entry, ""), t.Elem}}
	case shape.Tuple:
		for i, item := range t.Parts() {
			places = append(places, TypedPlace{at.Then(sample.Slot, strconv.Itoa(i)), item})
		}
	case shape.Union:
		for _, m := range t.Members {
			places = append(places, TypedPlace{at.Then(sample.Member, m.Value), m.Type})
		}
	}
	for _, f := range t.Fields {
		places = append(places, TypedPlace{at.Then(sample.Field, f.Key), f.Type})
	}
	if t.Further != nil {
		places = append(places, TypedPlace{at.Then(sample.Extra, ""), t.Further.Elem})
	}
	for _, option := range t.Options {
		places = append(places, Inner(option, at)...)
	}
	return places
}

// PathOf returns the path that leads to a place.
func PathOf(place sample.Place) (path shape.Path) {
	for _, step := range place {
		switch {
		case step.Into == sample.Extra && step.Name == "":
			return path // No path goes to all of an object's further keys, so the object stands for them.
		case step.Into != sample.Member:
			path = append(path, shape.Step{Key: step.Name, Each: step.Into == sample.Item || step.Into == sample.Entry})
		}
	}
	return path
}

// TypeAt returns the type at a place in root, or nil.
func TypeAt(root *shape.Type, place sample.Place) *shape.Type {
	if len(place) == 0 {
		return root
	}
	for _, next := range Inner(root, nil) {
		if next.Place[0] == place[0] {
			return TypeAt(next.Type, place[1:])
		}
	}
	return nil
}

// placesAt returns the places that a path leads to from t, which is at a place.
func placesAt(t *shape.Type, at sample.Place, path shape.Path) (places []TypedPlace) {
	if len(path) == 0 {
		return []TypedPlace{{at, t}}
	}
	for _, next := range Inner(t, at) {
		switch step := PathOf(next.Place[len(at):]); {
		case next.Place[len(at)].Into == sample.Extra:
		case step == nil:
			places = append(places, placesAt(next.Type, next.Place, path)...)
		case step[0] == path[0]:
			places = append(places, placesAt(next.Type, next.Place, path[1:])...)
		}
	}
	return places
}

// placeOfType returns the first place in t that has the declared type.
func placeOfType(t *shape.Type, goName string, at sample.Place, seen map[*shape.Type]bool) (sample.Place, bool) {
	if declares(t, goName) {
		return at, true
	}
	if seen[t.Resolve()] {
		return nil, false
	}
	seen[t.Resolve()] = true
	for _, next := range Inner(t, at) {
		if place, found := placeOfType(next.Type, goName, next.Place, seen); found {
			return place, true
		}
	}
	return nil, false
}

// declares reports whether t is the declared type, refers to it or has it as an option.
func declares(t *shape.Type, goName string) bool {
	if t == nil {
		return false
	}
	for _, option := range t.Options {
		if declares(option, goName) {
			return true
		}
	}
	return t.GoName == goName || declares(t.Target, goName)
}
