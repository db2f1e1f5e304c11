package testreport

import (
	"strings"
	"unicode"
)

// Pair finds each test of one run in another. It returns, for each test of from, its index in to, or -1.
//
// Tests that share an id are paired in order. A test whose id only one run has may have a random name,
// so it is paired with a leftover sibling, unless fixed says that its name is written in the source.
func Pair(from, to []Test, fixed func(Test) bool) []int {
	pairs := make([]int, len(from))
	for i := range pairs {
		pairs[i] = -1
	}
	sources := groupBy(from, Test.ID)
	targets := groupBy(to, Test.ID)
	for id, group := range sources {
		pairGroup(pairs, from, to, group, targets[id])
	}
	leftovers := func(other map[string][]int, skip func(Test) bool) func(Test) string {
		return func(test Test) string {
			if other[test.ID()] != nil || test.Whole || skip(test) {
				return ""
			}
			return test.family()
		}
	}
	siblings := groupBy(to, leftovers(sources, func(Test) bool { return false }))
	for family, group := range groupBy(from, leftovers(targets, fixed)) {
		pairGroup(pairs, from, to, group, siblings[family])
	}
	return pairs
}

// groupBy returns the indexes of the tests by key, and leaves out those whose key is empty.
func groupBy(tests []Test, key func(Test) string) map[string][]int {
	groups := map[string][]int{}
	for i, test := range tests {
		if k := key(test); k != "" {
			groups[k] = append(groups[k], i)
		}
	}
	return groups
}

// pairGroup pairs tests that cannot be told apart by name. If one was added or removed, their order
// says nothing, so those with the same outcome are paired first.
func pairGroup(pairs []int, from, to []Test, sources, targets []int) {
	if len(sources) != len(targets) {
		free := map[Outcome][]int{}
		for _, target := range targets {
			free[to[target].Outcome] = append(free[to[target].Outcome], target)
		}
		var unpaired []int
		for _, source := range sources {
			if same := free[from[source].Outcome]; len(same) > 0 {
				pairs[source], free[from[source].Outcome] = same[0], same[1:]
			} else {
				unpaired = append(unpaired, source)
			}
		}
		sources = unpaired
		targets = append(append(free[Passed], free[Skipped]...), free[Failed]...)
	}
	for i := range min(len(sources), len(targets)) {
		pairs[sources[i]] = targets[i]
	}
}

// family is the same for the cases of one function, and for titles that differ only in their numbers.
func (t Test) family() string {
	if t.Style == Go {
		return t.idOf(1) + strings.Repeat("/", len(t.Path))
	}
	parts := []string{t.Scope}
	for _, name := range t.Path {
		if function := withoutParameters(name); function != name || isIdentifier(name) {
			parts = append(parts, function)
			continue
		}
		for word := range strings.FieldsSeq(name) {
			if !strings.ContainsFunc(word, unicode.IsDigit) {
				parts = append(parts, word)
			}
		}
	}
	return "\x00" + strings.Join(parts, "\x00")
}
