// Package placeholder finds unfinished work among the lines that a change added, for the gate
// no_placeholders: conflict markers, comments that stand for omitted code, stubs, notes of what is
// left to do, and silenced linters.
package placeholder

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/source/lexer"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/trace"
)

// maxListed is how many failures, and how many warnings, get a check of their own in one file.
const maxListed = 10

// Search holds the gate's options.
type Search struct {
	// Patterns are what no added line may match.
	Patterns []*regexp.Regexp
	// Field names the envelope's list of unfinished files, and Unfinished holds its paths.
	Field      string
	Unfinished map[string]bool
}

// result is what was found on the added lines of one file.
type result struct {
	path           string
	added, removed int
	findings       []finding
	someoneElses   bool
	// err says why the file could not be searched.
	err error
}

// Check searches the added lines of the files. It returns at least one check for each that still exists.
func (s Search) Check(ctx context.Context, set change.Set, files []change.File) ([]trace.Check, error) {
	var results []result
	var mayHaveLostLines []string
	anyFindings := false
	for _, file := range files {
		if file.How == change.Deleted {
			mayHaveLostLines = append(mayHaveLostLines, file.Path)
		} else if !file.Special && (file.How == change.Added || file.How == change.Modified) {
			r := s.search(ctx, set, file.Path)
			if results, anyFindings = append(results, r), anyFindings || len(r.findings) > 0; r.removed > 0 {
				mayHaveLostLines = append(mayHaveLostLines, file.Path)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if anyFindings {
		s.dropMoved(ctx, set, mayHaveLostLines, results)
	}
	var checks []trace.Check
	for _, r := range results {
		checks = append(checks, s.checksOf(r, secret.From(ctx))...)
	}
	return checks, ctx.Err()
}

func (s Search) search(ctx context.Context, set change.Set, path string) result {
	added, removed, err := set.Lines(ctx, path)
	r := result{path: path, added: len(added), removed: len(removed), err: err}
	if err == nil && len(added) > 0 {
		var content string
		content, r.err = contentOf(ctx, path, set.After)
		r.findings, r.someoneElses = find(path, content, s.Patterns, among(added)), lexer.IsSomeoneElses(path, content)
	}
	return r
}

// contentOf reads a side of a file that Lines has read already, so its size is within the limit.
func contentOf(ctx context.Context, path string, open func(context.Context, string) (io.ReadCloser, fs.FileMode, error)) (string, error) {
	file, _, err := open(ctx, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content strings.Builder
	_, err = io.Copy(&content, textfile.NewReader(file))
	return content.String(), err
}

// among returns a test for the numbers of lines, which must be asked in ascending order.
func among(lines []change.Line) func(number int) bool {
	return func(number int) bool {
		for len(lines) > 0 && lines[0].Number < number {
			lines = lines[1:]
		}
		return len(lines) > 0 && lines[0].Number == number
	}
}

// dropMoved takes out each finding that the change also removed somewhere. A stub has moved only if
// its function has, or finishing one function would excuse a stub in another.
func (s Search) dropMoved(ctx context.Context, set change.Set, paths []string, results []result) {
	gone := map[finding]int{}
	for _, path := range paths {
		// A file that cannot be read excuses nothing.
		if _, removed, err := set.Lines(ctx, path); err == nil && len(removed) > 0 {
			content, _ := contentOf(ctx, path, set.Before)
			for _, f := range find(path, content, s.Patterns, among(removed)) {
				f.number = 0
				gone[f]++
			}
		}
	}
	for i := range results {
		results[i].findings = slices.DeleteFunc(results[i].findings, func(f finding) bool {
			f.number = 0
			gone[f]--
			return gone[f] >= 0
		})
	}
}

// judge words a finding. The note is empty for one that does not count in this file.
func (s Search) judge(r result, f finding) (note string, fails bool) {
	switch {
	case f.sort == conflictMarker:
		// A page may show what a conflict looks like.
		return "a conflict marker", !lexer.LanguageOf(r.path).Prose
	case f.sort == patternMatch:
		return "matches " + f.detail, true
	case f.sort == omittedCode, f.sort == possibleOmission && r.removed > r.added:
		return "a comment that stands for omitted code", !r.someoneElses
	case f.sort == stub && s.Unfinished[r.path]:
		return "a stub, in a file that is declared unfinished", false
	case f.sort == stub && s.Field != "":
		return "a stub, and " + s.Field + " does not name the file", !r.someoneElses
	case f.sort == stub:
		return "a stub", !r.someoneElses
	case f.sort == possibleStub:
		return "a stub, unless it is meant to stay", false
	case f.sort == todo && !r.someoneElses:
		return "a note of work left to do", false
	case f.sort == silencedLinter && !r.someoneElses:
		return "a silenced linter", false
	}
	return "", false
}

func (s Search) checksOf(r result, mask *secret.Mask) []trace.Check {
	if r.err != nil && !lexer.LanguageOf(r.path).Prose {
		return []trace.Check{evidence.Fail(r.path, "not searched: "+r.err.Error())}
	}
	var failures, warnings []trace.Check
	for _, f := range r.findings {
		note, fails := s.judge(r, f)
		item, quoted := fmt.Sprintf("%s:%d", r.path, f.number), note+": "+jsontree.Clip(mask.Text(f.text), 100)
		if fails {
			failures = append(failures, evidence.Fail(item, quoted))
		} else if note != "" {
			warnings = append(warnings, evidence.Warn(item, quoted))
		}
	}
	if checks := append(shortened(r.path, failures), shortened(r.path, warnings)...); len(checks) > 0 {
		return checks
	}
	switch {
	case s.Unfinished[r.path]:
		return []trace.Check{evidence.Warn(r.path, "declared unfinished")}
	case lexer.LanguageOf(r.path).Prose:
		return []trace.Check{evidence.Pass(r.path, "prose, which does not count")}
	case r.added == 0:
		return []trace.Check{evidence.Pass(r.path, "no line was added, or the file is binary to git")}
	case r.added == 1:
		return []trace.Check{evidence.Pass(r.path, "the added line is no placeholder")}
	}
	return []trace.Check{evidence.Pass(r.path, fmt.Sprintf("no placeholder in %d added lines", r.added))}
}

// shortened puts one check in the place of all but the first few, which pass or fail alike.
func shortened(path string, checks []trace.Check) []trace.Check {
	if len(checks) <= maxListed+1 {
		return checks
	}
	more := checks[maxListed]
	more.Item, more.Note = path, fmt.Sprintf("and at least %d more, from %s on", len(checks)-maxListed, more.Item)
	return append(checks[:maxListed], more)
}
