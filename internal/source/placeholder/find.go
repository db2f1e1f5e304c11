package placeholder

import (
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/lexer"
)

// sort is a sort of finding.
type sort int

const (
	conflictMarker sort = iota
	omittedCode
	// possibleOmission is a comment such as "...", which stands for code only in a file that lost some.
	possibleOmission
	patternMatch
	stub
	// possibleStub is written as a stub is, but may be meant to stay: it refuses some input, or is in a test double.
	possibleStub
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
	// start and next are the offsets in the file of this line and of the one below it.
	start, next int
	indent      int
	text        string
	roles       []lexer.Role
}

// startsWith reports the role of the first byte that is not indentation. A blank line has none.
func (l line) startsWith(r lexer.Role) bool { return l.indent < len(l.text) && l.roles[l.indent] == r }

// part returns the bytes of one role. A space stands for each run of the others.
func (l line) part(r lexer.Role) string {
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
	lexer.Language
	content  string
	patterns []*regexp.Regexp
	outline  outline
	roles    []lexer.Role
	// addedComment is the comment on the line above, if that line is wanted and holds nothing else.
	addedComment string
}

// find returns the findings on the lines of a file for whose numbers wanted holds.
func find(file, content string, patterns []*regexp.Regexp, wanted func(number int) bool) []finding {
	f := finder{Language: lexer.LanguageOf(file), content: content, patterns: patterns, outline: newOutline(content)}
	f.roles = lexer.Roles(content, f.Language)
	var findings []finding
	var counts [sorts]int
	for start, number := 0, 1; start < len(content); number++ {
		l := f.lineAt(start)
		if l.startsWith(lexer.Code) {
			f.outline.enter(l)
		}
		isWanted := l.indent < len(l.text) && wanted(number)
		if isWanted {
			if s, detail, found := f.inspect(l, counts[stub] < maxFindings); found && counts[s] < maxFindings {
				counts[s]++
				findings = append(findings, finding{s, number, strings.TrimSpace(l.text), detail})
			}
		}
		if f.addedComment = ""; isWanted && l.startsWith(lexer.Comment) {
			f.addedComment = l.text
		}
		start = l.next
	}
	return findings
}

// lineAt returns the line that starts at an offset. Past the end of the file it is empty.
func (f *finder) lineAt(start int) line {
	start = min(start, len(f.content))
	end := lexer.LineEnd(f.content, start)
	text := strings.TrimSuffix(f.content[start:end], "\r")
	return line{start, end + 1, len(text) - len(strings.TrimLeft(text, " \t")), text, f.roles[start : start+len(text)]}
}

// inspect returns the gravest finding on a line.
func (f *finder) inspect(l line, wantStubs bool) (s sort, detail string, found bool) {
	if f.isConflictMarker(l) {
		return conflictMarker, "", true
	}
	if f.Prose {
		return 0, "", false
	}
	comment, code := l.part(lexer.Comment), l.part(lexer.Code)
	words := commentWords(comment)
	omission := f.omissionOn(l, comment, code)
	if omission == surely {
		return omittedCode, "", true
	}
	for _, pattern := range f.patterns {
		if matchesOutsideStrings(pattern, l) {
			return patternMatch, pattern.String(), true
		}
	}
	switch {
	case wantStubs && !f.Data && f.isStub(l, code, words) && !f.outline.inAbstractMethod(l):
		if f.outline.inTestDouble() || f.outline.inBranch() && namesARefusal(f.outline.statement(l)) {
			return possibleStub, f.outline.function(), true
		}
		return stub, f.outline.function(), true
	case omission == possibly:
		return possibleOmission, "", true
	case silencesLinter(comment, code):
		return silencedLinter, "", true
	}
	return todo, "", isTodo(comment, words)
}

func (f *finder) isConflictMarker(l line) bool {
	const length = 7
	if len(l.text) < length || l.roles[0] == lexer.String || len(l.text) > length && l.text[length] != ' ' {
		return false
	}
	switch l.text[:length] {
	case "<<<<<<<", ">>>>>>>":
		return true
	case "=======", "|||||||":
		return !f.Prose && !f.Unknown && l.roles[0] == lexer.Code
	}
	return false
}

func matchesOutsideStrings(pattern *regexp.Regexp, l line) bool {
	if !slices.Contains(l.roles, lexer.String) {
		return pattern.MatchString(l.text)
	}
	// Finding every match is not linear for every pattern, so a line that is a whole program gets a few tries.
	const mostTries = 100
	return slices.ContainsFunc(pattern.FindAllStringIndex(l.text, mostTries), func(match []int) bool {
		return slices.ContainsFunc(l.roles[match[0]:match[1]], func(r lexer.Role) bool { return r != lexer.String })
	})
}
