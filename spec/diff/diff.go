// Package diff compares two versions of a contract by meaning. It says which version bump each
// change calls for, and shows each break of the wire format with a witness: a small whole document
// that has been checked against both versions. docs/versions.md has the policy.
package diff

import (
	"cmp"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec"
)

// Options adjusts a comparison.
type Options struct {
	// Schemas says that both specs were imported from JSON Schemas. They then have no versions and no
	// generated names, and their kinds are paired whatever their titles.
	Schemas bool
	// Steps is the migration between the two versions, which tells a renamed kind or a moved field from
	// a new one. If it is nil, the newer spec's own migration counts.
	Steps []*shape.Migration
}

// Report is the outcome of a comparison.
type Report struct {
	// Bump is the greatest among the changes.
	Bump Bump `json:"bump"`
	// Covered says whether the new version number allows for Bump. Between schemas, it says whether
	// Bump is below Major.
	Covered    bool   `json:"ok"`
	OldVersion string `json:"old_version,omitempty"`
	NewVersion string `json:"new_version,omitempty"`
	// LeastVersion is the lowest version that covers the changes.
	LeastVersion string `json:"least_version,omitempty"`
	// Changes has the greatest bumps first, and is otherwise in the order of the specs.
	Changes []Change `json:"changes"`
	// GoneNames lists every generated Go name that goes away, such as ParseBuild or Build.Summary.
	GoneNames []string `json:"gone_names,omitempty"`
}

// Compare reports how the contract changed from before to after.
func Compare(before, after *spec.Spec, opts Options) *Report {
	specs := both[*spec.Spec]{before, after}
	if opts.Steps == nil && !opts.Schemas {
		opts.Steps = stepsBetween(before, after)
	}
	c := newComparison(before.Contract, after.Contract, opts)
	report := &Report{}
	if opts.Schemas {
		c.compareContracts()
	} else {
		waitForCode := generate(specs)
		c.compareContracts()
		c.compareSharing(specs)
		c.comparePackages(specs)
		report.GoneNames = c.compareCode(waitForCode())
	}
	report.Changes = append([]Change{}, c.changes...)
	slices.SortStableFunc(report.Changes, func(a, b Change) int { return cmp.Compare(b.Bump, a.Bump) })
	if len(report.Changes) > 0 {
		report.Bump = report.Changes[0].Bump
	}
	if opts.Schemas {
		report.Covered = report.Bump < Major
		return report
	}
	report.OldVersion, report.NewVersion = before.Version, after.Version
	report.LeastVersion = NextVersion(before.Version, report.Bump)
	report.Covered = Covers(before.Version, after.Version, report.Bump)
	return report
}

// side is one of the two versions, as an index into a both.
type side int

const (
	older side = iota
	newer
)

func (s side) other() side { return 1 - s }

// both holds something of the older version, and its counterpart in the newer.
type both[T any] [2]T

type comparison struct {
	Options
	contracts both[*shape.Contract]
	// stamp has the lower of the two versions. Both take it, so no witness is refused for its stamp.
	stamp   *shape.Contract
	pairs   map[pairKey]*pair
	changes []Change
}

func newComparison(before, after *shape.Contract, opts Options) *comparison {
	c := &comparison{Options: opts, contracts: both[*shape.Contract]{before, after}, stamp: before, pairs: map[pairKey]*pair{}}
	if semver.Compare("v"+after.Version, "v"+before.Version) < 0 {
		c.stamp = after
	}
	return c
}
