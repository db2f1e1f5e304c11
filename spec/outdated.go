package spec

import "github.com/envgen/envgen/runtime/envelope/shape"

// outdated refuses the stamps of every older major. One spec cannot tell what has moved since then,
// because a migration leaves the spec once it is released. Only the releases can narrow this down.
func (s *Spec) outdated() []shape.Outdated {
	if !s.HasStamp() {
		return nil
	}
	return []shape.Outdated{{Before: shape.Series(s.Version)}}
}
