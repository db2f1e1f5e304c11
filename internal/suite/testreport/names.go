package testreport

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Names is a set of test names as people write them.
type Names struct {
	// byEnding finds a name by each run of words that it ends with.
	byEnding map[string][]ending
}

// ending is a name that is split in two: a qualifier, and the words that are looked up.
type ending struct {
	index     int
	qualifier []string
}

// maxQualifier is the most words that a package or a file may have in front of a test's own name.
const maxQualifier = 24

// NewNames prepares names for Covering.
func NewNames(names []string) Names {
	set := Names{byEnding: map[string][]ending{}}
	for index, name := range names {
		name = strings.TrimSpace(cut(name, 2*maxName))
		if len(name) > 2 && name[0] == '`' && name[len(name)-1] == '`' {
			name = name[1 : len(name)-1]
		}
		all := words(name)
		for split := range min(len(all), maxQualifier) {
			key := strings.Join(all[split:], " ")
			set.byEnding[key] = append(set.byEnding[key], ending{index, all[:split]})
		}
		if len(all) == 0 && name != "" { // A test may be named after a separator, such as "/".
			set.byEnding[name] = append(set.byEnding[name], ending{index: index})
		}
	}
	return set
}

// Covering returns the indexes of the names that stand for the test: its own, with or without its
// groups, file or package in front, and that of a test which it is a subtest or a parameter of. A
// part of a name covers nothing, and neither does a file or a package.
func (n Names) Covering(test Test) []int {
	if len(n.byEnding) == 0 || test.Whole && test.Outcome != Passed {
		return nil
	}
	var covering []int
	for _, spelling := range test.spellings() {
		for _, name := range n.byEnding[spelling] {
			if test.qualifiedBy(name.qualifier) && !slices.Contains(covering, name.index) {
				covering = append(covering, name.index)
			}
		}
	}
	return covering
}

func (t Test) spellings() []string {
	var spellings []string
	add := func(names ...string) {
		joined := strings.Join(names, " ")
		if spelling := strings.Join(words(joined), " "); spelling != "" {
			spellings = append(spellings, spelling)
		} else {
			spellings = append(spellings, joined)
		}
	}
	if strings.Contains(t.Name, " › ") { // AVA's path leaves out the file that it prints in front.
		add(t.Name)
	}
	for end := 1; end <= len(t.Path); end++ {
		if t.Style == Go { // Go writes a subtest's spaces as underscores, and has no name for it without its parent.
			add(t.Path[:end]...)
			add(t.Path[0], strings.ReplaceAll(strings.Join(t.Path[1:end], " "), "_", " "))
			continue
		}
		for start := range end {
			add(t.Path[start:end]...)
			if function := withoutParameters(t.Path[end-1]); function != t.Path[end-1] {
				add(append(slices.Clone(t.Path[start:end-1]), function)...)
			}
		}
	}
	return spellings
}

// qualifiedBy reports whether the words in front of a name are the test's package, class or file.
func (t Test) qualifiedBy(qualifier []string) bool {
	if len(qualifier) == 0 || endsWith(words(t.Scope), qualifier) {
		return true
	}
	if t.File != "" {
		// Either may start at the suite's folder while the other starts at the worktree.
		file := words(t.File)
		module := words(strings.TrimSuffix(t.File, path.Ext(t.File)))
		return endsWith(file, qualifier) || endsWith(qualifier, file) || endsWith(module, qualifier)
	}
	extension := qualifier[len(qualifier)-1]
	isSource := isScript("a."+extension) || slices.Contains([]string{"go", "py", "rs", "java", "kt"}, extension)
	return len(qualifier) > 1 && isSource
}

func endsWith(all, end []string) bool {
	return len(end) > 0 && len(all) >= len(end) && slices.Equal(all[len(all)-len(end):], end)
}

// words splits a name at spaces and at whatever runners and people put between its parts. A word that
// looks random is replaced, so that a name from one run also stands for the test in the next.
func words(name string) []string {
	all := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`/\:.#$›»`, r) })
	all = slices.DeleteFunc(all, func(word string) bool { return word == ">" })
	for i, word := range all {
		if len(word) >= randomLength && strings.Trim(word, "0123456789abcdefx-") == "" {
			all[i] = "\x00"
		}
	}
	return all
}

// randomLength is the length from which a number is taken for a time, an address or a UUID.
const randomLength = 12

// withoutParameters turns test_half[50-100] and half(int)[1] into the names of their functions.
func withoutParameters(name string) string {
	if method, _, isPHP := strings.Cut(name, " with data set "); isPHP && isIdentifier(method) {
		return method
	}
	end := strings.IndexAny(name, "[({")
	if end > 0 && isIdentifier(name[:end]) && strings.ContainsAny(name[len(name)-1:], "])}") {
		return name[:end]
	}
	return name
}

// Defined returns the name under which the test stands in its source file: its function's, or its title.
func (t Test) Defined() string {
	if t.Style == Go {
		return t.Path[0]
	}
	return withoutParameters(t.Path[len(t.Path)-1])
}
