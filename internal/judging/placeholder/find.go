package placeholder

import (
	"regexp"
	"slices"
	"strings"
)

// sort is a sort of finding.
type sort int

const (
	conflictMarker sort = iota
	omittedCode
	// bareEllipsis is a comment of three dots, which stands for code only in a file that lost some.
	bareEllipsis
	patternMatch
	stub
	todo
	silencedLinter
	sorts
)

// maxFindings is how many findings of one sort are kept for a file.
const maxFindings = 1000

// finding is a line that looks like unfinished work.
type finding struct {
	sort   sort
	number int
	// text is the line without its indentation.
	text string
	// detail is the pattern that matched, or the line that declares a stub's function.
	detail string
}

// line is a line of a file, with the roles of its bytes.
type line struct {
	// start is the line's offset in the file.
	start int
	text  string
	roles []role
}

// part returns the bytes of one role. A space stands for each run of the others.
func (l line) part(r role) string {
	var part strings.Builder
	for from := 0; from < len(l.text); {
		to := from + 1
		for to < len(l.text) && l.roles[to] == l.roles[from] {
			to++
		}
		switch {
		case l.roles[from] != r:
			part.WriteByte(' ')
		case to-from == len(l.text):
			return strings.TrimSpace(l.text)
		default:
			part.WriteString(l.text[from:to])
		}
		from = to
	}
	return strings.TrimSpace(part.String())
}

// finder walks the lines of one side of a file.
type finder struct {
	language
	content  string
	patterns []*regexp.Regexp
	outline  outline
	// afterComment is set if the line above holds nothing but a comment.
	afterComment bool
}

// find returns the findings on the lines of a file for whose numbers wanted holds.
func find(file, content string, patterns []*regexp.Regexp, wanted func(number int) bool) []finding {
	f := finder{language: languageOf(file), content: content, patterns: patterns}
	f.outline = outline{content: content, marksAbstract: strings.Contains(content, "abstractmethod")}
	roles := rolesOf(content, f.language)
	var findings []finding
	var counts [sorts]int
	for start, number := 0, 1; start < len(content); number++ {
		end := lineEnd(content, start)
		text := strings.TrimSuffix(content[start:end], "\r")
		l := line{start, text, roles[start : start+len(text)]}
		indent := len(text) - len(strings.TrimLeft(text, " \t"))
		if indent < len(text) && l.roles[indent] == inCode {
			f.outline.enter(l, indent)
		}
		if indent < len(text) && wanted(number) {
			if s, detail, found := f.inspect(l, counts[stub] < maxFindings); found && counts[s] < maxFindings {
				counts[s]++
				findings = append(findings, finding{s, number, strings.TrimSpace(text), detail})
			}
		}
		f.afterComment = indent < len(text) && l.roles[indent] == inComment
		start = end + 1
	}
	return findings
}

// inspect returns the gravest finding on a line.
func (f *finder) inspect(l line, wantStubs bool) (s sort, detail string, found bool) {
	if f.isConflictMarker(l) {
		return conflictMarker, "", true
	}
	if f.prose {
		return 0, "", false
	}
	comment, code := l.part(inComment), l.part(inCode)
	words := commentWords(comment)
	if standsForCode(words, f.afterComment && code == "") {
		return omittedCode, "", true
	}
	for _, pattern := range f.patterns {
		if matchesOutsideStrings(pattern, l) {
			return patternMatch, pattern.String(), true
		}
	}
	switch {
	case f.data:
		return 0, "", false
	case wantStubs && isStub(l, code, words, f.outline.openCall()) && !f.outline.inAbstractMethod(l):
		return stub, f.outline.function(), true
	case words == "..." && !f.afterComment:
		return bareEllipsis, "", true
	case silencesLinter(comment, code):
		return silencedLinter, "", true
	}
	return todo, "", isTodo(comment, words)
}

func (f *finder) isConflictMarker(l line) bool {
	const length = 7
	if len(l.text) < length || l.roles[0] == inString || len(l.text) > length && l.text[length] != ' ' {
		return false
	}
	switch l.text[:length] {
	case "<<<<<<<", ">>>>>>>":
		return true
	case "=======", "|||||||":
		return !f.prose && !f.unknown && l.roles[0] == inCode
	}
	return false
}

func matchesOutsideStrings(pattern *regexp.Regexp, l line) bool {
	if !slices.Contains(l.roles, inString) {
		return pattern.MatchString(l.text)
	}
	// Finding every match is not linear for every pattern, so a line that is a whole program gets a few tries.
	const mostTries = 100
	return slices.ContainsFunc(pattern.FindAllStringIndex(l.text, mostTries), func(match []int) bool {
		return slices.ContainsFunc(l.roles[match[0]:match[1]], func(r role) bool { return r != inString })
	})
}
