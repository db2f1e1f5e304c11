package spec

import "github.com/envgen/envgen/runtime/envelope/shape"

// outdated lists the stamps that the spec's own migrations put out of date. A migration goes by the
// names of an older version, so without the releases it has to count for every kind.
func (s *Spec) outdated() []shape.Outdated {
	if len(s.migrations) == 0 || !s.HasStamp() {
		return nil
	}
	var all []shape.Outdated
	for _, m := range s.migrations {
		if series := shape.Series(m.version.Text); len(m.steps) > 0 && shape.CompareSeries(series, shape.Series(s.Version)) <= 0 {
			all = append(all, shape.Outdated{Before: series})
		}
	}
	return all
}
