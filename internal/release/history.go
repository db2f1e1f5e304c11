package release

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/runtime/envelope/migrate"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// Series groups the versions up to the spec's own by the breaks between them, oldest first. The
// spec's version is the last, released or not.
func (f *Folder) Series(current *spec.Spec) [][]string { return f.seriesUpTo(current.Version) }

// Needed returns the release of a version, behind the earlier ones that its migrations read.
func (index Index) Needed(version string) []frozen.Entry {
	needed := map[string]bool{}
	for i, series := range index.seriesUpTo(version) {
		needed[series[len(series)-1]] = true
		if i > 0 {
			needed[Opener(series)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(index.Versions), func(e frozen.Entry) bool { return !needed[e.Version] })
}

func (index Index) seriesUpTo(current string) [][]string {
	var all [][]string
	add := func(version string) {
		if last := len(all) - 1; last >= 0 && shape.Series(all[last][0]) == shape.Series(version) {
			all[last] = append(all[last], version)
		} else {
			all = append(all, []string{version})
		}
	}
	for _, entry := range index.Versions {
		if frozen.Compare(entry.Version, current) < 0 {
			add(entry.Version)
		}
	}
	add(current)
	return all
}

// Opener returns the version that settled a series' breaks: its first that is no pre-release, or
// else its last.
func Opener(series []string) string {
	for _, version := range series {
		if semver.Prerelease("v"+version) == "" {
			return version
		}
	}
	return series[len(series)-1]
}

// Eras returns the released eras before the spec's own, oldest first. Releasing the spec's version
// does not change them. A migration that does not fit its versions gives spec.Diagnostics.
func (f *Folder) Eras(current *spec.Spec) ([]*shape.Era, error) {
	all := f.Series(current)
	var eras []*shape.Era
	for i, series := range all[1:] {
		old, err := f.Load(all[i][len(all[i])-1])
		if err != nil {
			return nil, err
		}
		next := current
		if opener := Opener(series); f.Has(opener) {
			if next, err = f.Load(opener); err != nil {
				return nil, err
			}
		}
		// The spec's own entry comes first, so that a released migration can be corrected.
		era, err := current.Era(old, next)
		if err == nil && era.Steps == nil {
			era, err = next.Era(old, next)
		}
		if err != nil {
			return nil, err
		}
		eras = append(eras, era)
	}
	return eras, nil
}

// HistoryFrom returns what migrates a spec's documents, as its generated package has it. If from is
// not empty, one of the releases or the spec itself has to read documents of that version.
func HistoryFrom(current *spec.Spec, from string) (*migrate.History, error) {
	f, err := Open(current)
	if err != nil {
		return nil, err
	}
	// A consumer's folder has only the last release of an earlier series, which reads the others' documents.
	readsFrom := func(version string) bool {
		return shape.Series(version) == shape.Series(from) && frozen.Compare(from, version) <= 0
	}
	if known := slices.Concat(f.Series(current)...); from != "" && !slices.ContainsFunc(known, readsFrom) {
		return nil, fmt.Errorf("cannot migrate from %q; the versions of %s are %s", from, current.Name, strings.Join(known, ", "))
	}
	eras, err := f.Eras(current)
	if err != nil {
		return nil, err
	}
	return NewHistory(eras, current.Contract)
}

// NewHistory packs eras for the runtime, without what has no bearing on a stored document.
func NewHistory(eras []*shape.Era, current *shape.Contract) (*migrate.History, error) {
	history := &migrate.History{Current: func() *shape.Contract { return current }}
	if len(eras) == 0 {
		return history, nil
	}
	packed := make([]shape.Era, len(eras))
	for i, era := range eras {
		c := era.Contract
		packed[i] = shape.Era{Steps: era.Steps, Contract: &shape.Contract{Name: c.Name, Version: c.Version, Within: c.Within, Types: c.Types}}
		for _, kind := range c.Kinds {
			packed[i].Contract.Kinds = append(packed[i].Contract.Kinds, &shape.Kind{Name: kind.Name, Type: kind.Type})
		}
	}
	text, err := json.Marshal(packed)
	history.Earlier = string(text)
	return history, err
}
