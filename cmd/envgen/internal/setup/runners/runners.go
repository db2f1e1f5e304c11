// Package runners finds a project's test suites. Each test runner is one file, which registers how to
// know the runner and how to start it. Nothing is run here: setup tries what is found.
package runners

import (
	"cmp"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Way is one way to run a suite.
type Way struct {
	shape.Suite
	// Needs says what has to be in place for it to work.
	Needs string
	// Advice, if set, is told to the person when this way is taken.
	Advice string
	// ReadsMarkdown says that Markdown files can change the result.
	ReadsMarkdown bool
}

// Suite is a set of tests.
type Suite struct {
	// Ways has the best first, and those that give no report last.
	Ways []Way
	// IsLastResort marks a command that runs whatever tests there are, such as make test. It is for a
	// project in which no other suite works.
	IsLastResort bool
}

// runner is what a runner's file registers.
type runner struct {
	// Runners of one language are ways to run the same tests, and the lowest rank is tried first.
	language string
	rank     int
	// find returns nothing for a folder that has no tests for this runner.
	find func(folder) []Way
}

// anyLanguage is the language of the runners that are a last resort.
const anyLanguage = "any"

var (
	languages = map[string][]runner{}
	// workspaces has, for some languages, the folders that a project is made of.
	workspaces = map[string]func(folder) []folder{}
)

func register(r runner) {
	all := append(languages[r.language], r)
	slices.SortStableFunc(all, func(a, b runner) int { return cmp.Compare(a.rank, b.rank) })
	languages[r.language] = all
}

// Find returns the suites at the top of a checkout. If there are none, it returns those of the nearest
// folder that holds from, which is a slash path from top, or else those of the folders in top.
func Find(top, from string) []Suite {
	root := folder{top: top, name: "."}
	suites := suitesIn(root)
	for name := from; name != "." && len(suites) == 0; name = path.Dir(name) {
		suites = suitesIn(root.sub(name))
	}
	if len(suites) == 0 {
		entries, _ := os.ReadDir(top) // A folder that cannot be read has no tests that could run.
		for _, entry := range entries {
			if entry.IsDir() && !isForeign(entry.Name()) {
				suites = append(suites, suitesIn(root.sub(entry.Name()))...)
			}
		}
	}
	if ways := waysIn(root, anyLanguage); len(ways) > 0 {
		suites = append(suites, Suite{Ways: ways, IsLastResort: true})
	}
	nameApart(suites)
	return suites
}

func suitesIn(project folder) (suites []Suite) {
	for _, language := range slices.Sorted(maps.Keys(languages)) {
		if language == anyLanguage {
			continue
		}
		parts := []folder{project}
		if partsOf := workspaces[language]; partsOf != nil {
			parts = partsOf(project)
		}
		for _, part := range parts {
			if ways := waysIn(part, language); len(ways) > 0 {
				suites = append(suites, Suite{Ways: ways})
			}
		}
	}
	return suites
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// waysIn names each way after its runner and, below the top, its folder.
func waysIn(f folder, language string) (ways []Way) {
	for _, r := range languages[language] {
		for _, way := range r.find(f) {
			if dir := path.Join(f.name, way.Dir); dir != "." {
				way.Dir = dir
				way.Name += "_" + strings.Trim(notInName.ReplaceAllString(strings.ToLower(dir), "_"), "_")
			}
			ways = append(ways, way)
		}
	}
	return ways
}

// nameApart lengthens a name that an earlier suite has too, as those of a-b and a_b would be.
func nameApart(suites []Suite) {
	owners := map[string]int{}
	for i, suite := range suites {
		for j := range suite.Ways {
			name := &suite.Ways[j].Name
			for owners[*name] != 0 && owners[*name] != i+1 {
				*name += "_"
			}
			owners[*name] = i + 1
		}
	}
}

func way(name, needs string, argv ...string) Way {
	return Way{Suite: shape.Suite{Name: name, Argv: argv}, Needs: needs}
}

// withoutReport returns a way whose exit status is its one result.
func withoutReport(name, needs string, argv ...string) Way {
	plain := way(name, needs, argv...)
	plain.Report = shape.NoReport
	return plain
}
