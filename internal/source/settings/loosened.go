package settings

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
)

// Edit is a changed file. A side that does not exist is empty.
type Edit struct {
	Path          string
	Before, After string
	// IsNew marks a file that did not exist. It loosens nothing, but settings may have moved into it.
	IsNew bool
}

// Loosening is a check that now asks for less.
type Loosening struct {
	Path string
	// Line counts in the old file if IsRemoved is set, and otherwise in the new one.
	Line      int
	IsRemoved bool
	Detail    string
}

// side is one version of a file.
type side struct {
	lines   []string
	demands []demand
	// byName has the weakest demand of each name.
	byName map[string]demand
	// blocks has the paths of jobs and sections, and values all that is set.
	blocks, values map[string]bool
	isStrict       bool
}

func readSide(file, content string) side {
	s := side{lines: codeLines(file, content), byName: map[string]demand{}, blocks: map[string]bool{}, values: map[string]bool{}}
	for _, one := range read(file, content) {
		if d, isCheck := demandOf(file, one); isCheck {
			s.demands = append(s.demands, d)
		}
		s.values[one.value] = true
		for depth := range one.path {
			s.blocks[strings.Join(one.path[:depth], ".")] = true
		}
	}
	s.demands = append(s.demands, flagDemands(s.lines)...)
	for _, d := range s.demands {
		s.isStrict = s.isStrict || d.subject == "strict" && d.strength > 0
		if other, seen := s.byName[d.name]; !seen || d.strength < other.strength {
			s.byName[d.name] = d
		}
	}
	return s
}

// comparison has both sides of each file, so that a setting can be followed from one file to another.
type comparison struct {
	before, after []side
	// left has the weakest demand of each subject that is gone from its place, and came the strongest that is new to one.
	left, came map[string]demand
	// newTools has the tools that the change begins to run.
	newTools map[string]bool
}

// Loosened compares the settings files of one change.
func Loosened(edits []Edit) []Loosening {
	c := comparison{left: map[string]demand{}, came: map[string]demand{}, newTools: newTools(edits)}
	for _, e := range edits {
		c.add(readSide(e.Path, e.Before), readSide(e.Path, e.After))
	}
	var found []Loosening
	for i, e := range edits {
		if !e.IsNew {
			found = append(found, c.weakened(e.Path, i)...)
			found = append(found, c.dropped(e, i)...)
			found = append(found, excusedRuns(e.Path, c.before[i].lines, c.after[i].lines)...)
			found = append(found, droppedRuns(e, c.before[i].lines, c.after[i].lines)...)
		}
	}
	return found
}

func newTools(edits []Edit) map[string]bool {
	tools := map[string]bool{}
	for _, tool := range []string{"mypy", "pyright", "ruff", "flake8"} {
		if slices.ContainsFunc(edits, func(e Edit) bool { return strings.Contains(e.Before, tool) }) {
			continue
		}
		for _, e := range edits {
			runsTools := scriptFile.MatchString(e.Path) || strings.HasSuffix(e.Path, ".pre-commit-config.yaml")
			if runsTools && strings.Contains(e.After, tool) {
				tools[tool] = true
			}
		}
	}
	return tools
}

func (c *comparison) add(before, after side) {
	c.before = append(c.before, before)
	c.after = append(c.after, after)
	for _, d := range before.demands {
		_, stays := after.byName[d.name]
		if other, seen := c.left[d.subject]; !stays && (!seen || d.strength < other.strength) {
			c.left[d.subject] = d
		}
	}
	for _, d := range after.demands {
		_, was := before.byName[d.name]
		if other, seen := c.came[d.subject]; !was && (!seen || d.strength > other.strength) {
			c.came[d.subject] = d
		}
	}
}

// weakened finds the settings of a file that ask for less than they did, or than is usual if they are new.
func (c *comparison) weakened(file string, i int) []Loosening {
	// Several demands may share a name, as the floors of two packages do. Those that stay as they were are no news.
	type level struct {
		name     string
		strength float64
	}
	stay := map[level]int{}
	strongest := map[string]demand{}
	for _, d := range c.before[i].demands {
		stay[level{d.name, d.strength}]++
		if other, seen := strongest[d.name]; !seen || d.strength > other.strength {
			strongest[d.name] = d
		}
	}
	var found []Loosening
	for _, d := range c.after[i].demands {
		stay[level{d.name, d.strength}]--
		if stay[level{d.name, d.strength}] >= 0 {
			continue
		}
		old, was := strongest[d.name]
		// One more exception of a sort that the file has already is new all the same.
		if !was || d.strength == old.strength {
			old, was = c.left[d.subject]
		}
		switch {
		case was && d.strength < old.strength:
			found = append(found, Loosening{Path: file, Line: d.line, Detail: "it was " + old.label})
		case !was && d.strength < d.usual && c.loosensOldCheck(file, i, d):
			found = append(found, Loosening{Path: file, Line: d.line, Detail: "it asks less than before"})
		}
	}
	return found
}

// loosensOldCheck leaves out the settings that come with a new step, job or tool, which was not checked before.
func (c *comparison) loosensOldCheck(file string, i int, d demand) bool {
	before := c.before[i]
	tool := checkPlace().FindString(d.place())
	switch {
	case len(d.path) == 0:
		return true
	case c.newTools[tool]:
		return false
	case scriptFile.MatchString(file) && d.step != nil:
		return slices.ContainsFunc(d.step.marks, func(mark string) bool { return before.values[mark] })
	case scriptFile.MatchString(file):
		return before.blocks[strings.Join(d.path[:len(d.path)-1], ".")]
	}
	return true
}

// dropped finds the strict settings that are gone from a file, and came to no other.
func (c *comparison) dropped(e Edit, i int) []Loosening {
	var found []Loosening
	for _, d := range c.before[i].demands {
		_, stays := c.after[i].byName[d.name]
		_, moved := c.came[d.subject]
		if d.strength > d.usual && !stays && !moved && !c.isCovered(i, d) {
			found = append(found, Loosening{Path: e.Path, Line: d.line, IsRemoved: true, Detail: d.label + " was removed"})
		}
	}
	return found
}

// isCovered reports whether a wider setting now asks for what a dropped one did.
func (c *comparison) isCovered(i int, d demand) bool {
	if rule, isRule := strings.CutPrefix(d.subject, "on "); isRule {
		for end := 1; end < min(len(rule), maxKey); end++ {
			if c.after[i].values[rule[:end]] && rule == strings.ToUpper(rule) {
				return true
			}
		}
		return c.after[i].values["ALL"] || c.after[i].values["all"] || c.came["enable-all"].strength > 0
	}
	return c.after[i].isStrict && partOfStrict.MatchString(d.subject)
}

// partOfStrict matches the switches that strict turns on, for TypeScript and mypy.
var partOfStrict = lazy.Compile(`^(?:strict.+|alwaysstrict|noimplicit(?:any|this)|useunknown\w+|(?:disallow|warn|check|no)-\S+)$`)
