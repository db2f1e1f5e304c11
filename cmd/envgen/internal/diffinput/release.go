package diffinput

import (
	"errors"
	"fmt"

	"github.com/envgen/envgen/internal/release"
)

// NewestRelease reads the newest release of a spec.
func NewestRelease(current *Version) (*Version, error) {
	if current.Imported {
		return nil, fmt.Errorf("%s is a JSON Schema, which has no releases; give two files, or --against REF", current.Path)
	}
	released, err := release.Newest(current.Spec)
	if errors.Is(err, release.ErrNone) {
		err = fmt.Errorf("%w; make one with envgen release, or compare with --against REF", err)
	}
	return &Version{Spec: released}, err
}

// HasRelease reports whether the owner of a spec has released it.
func HasRelease(current *Version) bool {
	if current.Imported || release.IsFrozen(current.Spec) {
		return false
	}
	_, err := release.Newest(current.Spec)
	return !errors.Is(err, release.ErrNone)
}
