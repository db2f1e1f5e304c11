package testgates

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// digest stands for the content of the files that count, with those for which isOld holds as they were.
func (s *suite) digest(ctx context.Context, counts, isOld func(path string) bool) (string, error) {
	listing, err := s.turn.list(ctx)
	all := sha256.New()
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(listing.Files, s.split(ctx).work())))) {
		open := s.set.After
		if isOld(path) {
			open = s.set.Before
		}
		if counts(path) && exists(ctx, open, path) {
			fmt.Fprintf(all, "%q %x\n", path, sha256.Sum256(read(ctx, open, path)))
		}
	}
	return fmt.Sprintf("%x", all.Sum(nil)), err
}

// workBegan returns when the agent's work began. It is zero for a pull request.
func (t *Turn) workBegan() (began time.Time) {
	t.pinned("tests began", &began)
	return began
}
