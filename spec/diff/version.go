package diff

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/mod/semver"
)

// Bump is how far a version has to move. Greater bumps compare greater.
type Bump int

// The bumps.
const (
	None Bump = iota
	Patch
	Minor
	Major
)

var bumpNames = []string{"none", "patch", "minor", "major"}

// String returns none, patch, minor or major.
func (b Bump) String() string {
	if b < None || b > Major {
		return fmt.Sprintf("Bump(%d)", int(b))
	}
	return bumpNames[b]
}

// MarshalText writes the bump's name.
func (b Bump) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads a bump's name, so that the output of envgen diff --json decodes into a [Report].
func (b *Bump) UnmarshalText(text []byte) error {
	i := slices.Index(bumpNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not none, patch, minor or major", text)
	}
	*b = Bump(i)
	return nil
}

// NextVersion returns the lowest version after a semantic version that covers the bump. Below 1.0.0,
// a major change moves the second number and any other the third. A prerelease such as 2.0.0-rc.1
// leads to its own release, if that is a step of the right size.
func NextVersion(version string, bump Bump) string {
	numbers := strings.Split(core(version), ".")
	if bump == None || len(numbers) != 3 {
		return version
	}
	moves := int(Major - bump)
	if numbers[0] == "0" {
		moves = min(moves+1, 2)
	}
	next := strings.Join(numbers[:moves+1], ".") + strings.Repeat(".0", 2-moves)
	if semver.Prerelease("v"+version) != "" && next == core(version) {
		return next
	}
	n, _ := new(big.Int).SetString(numbers[moves], 10)
	numbers[moves] = n.Add(n, big.NewInt(1)).String()
	return strings.Join(numbers[:moves+1], ".") + strings.Repeat(".0", 2-moves)
}

// Covers reports whether going from one version to the other allows for the bump. A prerelease of a
// version covers what that version does. No step back covers anything.
func Covers(from, to string, bump Bump) bool {
	order := semver.Compare("v"+to, "v"+from)
	if bump == None {
		return order >= 0
	}
	return order > 0 && semver.Compare("v"+core(to), "v"+NextVersion(from, bump)) >= 0
}

// core returns the three numbers of a version, or "" if it is none.
func core(version string) string {
	numbers, _, _ := strings.Cut(strings.TrimPrefix(semver.Canonical("v"+version), "v"), "-")
	return numbers
}
