// Package effort scales the property tests. CI runs every test in full, and again with -short under the race
// detector, which makes each round several times as slow.
package effort

import "testing"

// Rounds returns how many random rounds to play: all of them, or a fifth under -short.
func Rounds[N int | uint64](all N) N {
	if testing.Short() {
		return (all + 4) / 5
	}
	return all
}
