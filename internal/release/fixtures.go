package release

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/runtime/envelope/migrate"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// Fixture is a stored document, and what a major release's migration made of it.
type Fixture struct {
	// Name is the old document's slash path in the folder of releases.
	Name     string
	Old, New Stored
}

// Stored is a document with what migrate needs to know of it.
type Stored struct{ Kind, Version, JSON string }

// FixtureNames returns the paths in a release of a kind's nth pair, from 1.
func FixtureNames(kind string, n int) (before, after string) {
	suffix := ".json"
	if n > 1 {
		suffix = "-" + strconv.Itoa(n) + suffix
	}
	return path.Join(FixturesDir, kind, "old"+suffix), path.Join(FixturesDir, kind, "new"+suffix)
}

// Past is what a generated package knows of earlier releases.
type Past struct {
	History *migrate.History
	// Fixtures leaves out those that a later release has no migration for.
	Fixtures []Fixture
}

// ReadPast reads the releases before a spec's version, and the fixtures up to it.
func ReadPast(current *spec.Spec) (Past, error) {
	f, err := Open(current)
	if err != nil {
		return Past{}, err
	}
	eras, err := f.Eras(current)
	if err != nil {
		return Past{}, err
	}
	history, err := NewHistory(eras, current.Contract)
	if err != nil {
		return Past{}, err
	}
	past := Past{History: history}
	for i, series := range f.Series(current)[1:] {
		version := Opener(series)
		files, err := f.Read(path.Join(version, FixturesDir))
		if err != nil {
			return Past{}, err
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			kind := path.Dir(name)
			suffix, isOld := strings.CutPrefix(path.Base(name), "old")
			fixture := Fixture{
				Name: path.Join(version, FixturesDir, name),
				Old:  Stored{kind, eras[i].Contract.Version, string(frozen.UnixLines(files[name]))},
				New:  Stored{lastName(eras[i:], kind), version, string(frozen.UnixLines(files[path.Join(kind, "new"+suffix)]))},
			}
			// A name that the contract still has would stand for today's kind, whatever that was called then.
			if current.Kind(kind) != nil {
				fixture.Old.Kind = fixture.New.Kind
			}
			if _, err := history.Document(fixture.New.Kind, []byte(fixture.New.JSON), migrate.From(version)); isOld && err == nil {
				past.Fixtures = append(past.Fixtures, fixture)
			}
		}
	}
	return past, nil
}

func lastName(eras []*shape.Era, kind string) string {
	for _, era := range eras {
		kind = era.Successor(kind)
	}
	return kind
}
