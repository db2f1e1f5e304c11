package shortcut

import (
	"strings"

	"github.com/envgen/envgen/internal/source/settings"
	"github.com/envgen/envgen/internal/source/syntax"
	"github.com/envgen/envgen/internal/worktree/change"
)

// shortLines returns a file's text without the ends of its overlong lines.
func (v *version) shortLines() string {
	var text strings.Builder
	for _, line := range v.lines {
		text.WriteString(line[:min(len(line), syntax.MaxLine)] + "\n")
	}
	return text.String()
}

// loosenedChecks finds the settings of linters, type checkers, coverage and CI that now ask for less.
func loosenedChecks(s *search) []Finding {
	var files []settings.Edit
	edits := map[string]*edit{}
	for _, e := range s.edits {
		if settings.Configures(e.path) {
			edits[e.path] = e
			files = append(files, settings.Edit{
				Path: e.path, Before: e.before.shortLines(), After: e.after.shortLines(), IsNew: e.how == change.Added,
			})
		}
	}
	var findings []Finding
	for _, l := range settings.Loosened(files) {
		side := edits[l.Path].after
		if l.IsRemoved {
			side = edits[l.Path].before
		}
		findings = append(findings, side.finding(l.Line, l.Detail))
	}
	return findings
}
