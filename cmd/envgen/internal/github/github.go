// Package github shows a verdict in GitHub Actions, as annotations and a job summary. Text from the
// agent or from a command stays text in both.
package github

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/loop"
)

// GitHub drops a summary of more than 1 MiB, and shows only the first few annotations of a step.
const (
	maxFindings = 100
	maxNote     = 1500
)

// finding is a failure or a warning.
type finding struct{ level, source, item, note string }

// findingsOf lists the failures first.
func findingsOf(verdict *loop.Verdict) []finding {
	var failures, warnings []finding
	for _, problem := range verdict.Problems {
		failures = append(failures, finding{"error", "envelope", "", problem.String()})
	}
	if verdict.Reason == loop.ReportedFailure {
		failures = append(failures, finding{"error", "envelope", "", verdict.Message})
	}
	for _, violation := range verdict.Boundary {
		failures = append(failures, finding{"error", "write boundary", violation.Path, violation.Note})
	}
	for _, result := range verdict.Gates {
		for _, check := range result.Checks {
			if !check.OK {
				failures = append(failures, finding{"error", result.Gate, check.Item, check.Note})
			} else if check.Warning {
				warnings = append(warnings, finding{"warning", result.Gate, check.Item, check.Note})
			}
		}
	}
	for _, warning := range verdict.Warnings {
		warnings = append(warnings, finding{"warning", "worktree", warning.Path, warning.Note})
	}
	// Each sort has its own share, so that many failures do not hide the warnings.
	return append(capped(failures), capped(warnings)...)
}

func capped(findings []finding) []finding {
	if len(findings) <= maxFindings {
		return findings
	}
	return append(findings[:maxFindings], finding{findings[0].level, "more", "", fmt.Sprintf("and %d more, which the log lists", len(findings)-maxFindings)})
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	pathAndLine    = regexp.MustCompile(`^(.+?)(?::|#L)(\d+)(?::\d+)?(?:-L?\d+)?$`)
)

// Annotate writes a workflow command for each failure and warning. dir is the worktree.
func Annotate(w io.Writer, dir string, verdict *loop.Verdict) {
	for _, f := range findingsOf(verdict) {
		a := Annotation{Level: f.level, Title: "envgen: " + f.source, Message: jsontree.Clip(terminal.Block(f.note), maxNote)}
		if f.item != "" {
			a.Message = terminal.Line(f.item) + ": " + a.Message
		}
		a.File, a.Line = placeOf(dir, f.item)
		a.Print(w)
	}
}

// Annotation is a remark that GitHub shows in a run, and beside a file's line if it names one.
type Annotation struct {
	// Level is error, warning or notice.
	Level string
	// File is a slash path from the top of the repository.
	File           string
	Line           int
	Title, Message string
}

// Print writes the annotation as a workflow command. No part of it can drive a terminal.
func (a Annotation) Print(w io.Writer) {
	place := ""
	if a.File != "" {
		place = "file=" + escapeProperty.Replace(terminal.Line(a.File)) + ","
		if a.Line > 0 {
			place += "line=" + strconv.Itoa(a.Line) + ","
		}
	}
	title := escapeProperty.Replace(terminal.Line(a.Title))
	fmt.Fprintf(w, "::%s %stitle=%s::%s\n", a.Level, place, title, escapeMessage.Replace(terminal.Block(a.Message)))
}

// placeOf returns the file and the line that an item names, if it names them.
func placeOf(dir, item string) (path string, line int) {
	path = item
	if match := pathAndLine.FindStringSubmatch(item); match != nil {
		path = match[1]
		line, _ = strconv.Atoi(match[2])
	}
	if info, err := os.Lstat(filepath.Join(dir, path)); !filepath.IsLocal(path) || err != nil || info.IsDir() {
		return "", 0
	}
	if at, ok := gitrepo.Find(dir); ok {
		if fromTop, err := filepath.Rel(at.Top, filepath.Join(dir, path)); err == nil {
			path = filepath.ToSlash(fromTop)
		}
	}
	return path, line
}

// Summarize appends the verdict to the job's summary, if the job has one.
func Summarize(verdict *loop.Verdict) error {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(summaryOf(verdict)); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}

// summaryOf writes HTML with no blank line in it, so that nothing is read as Markdown.
func summaryOf(verdict *loop.Verdict) string {
	cell := func(text string) string {
		return strings.ReplaceAll(html.EscapeString(jsontree.Clip(terminal.Block(text), maxNote/2)), "\n", "<br>")
	}
	words := map[bool]string{true: "passed", false: "failed"}
	var b strings.Builder
	fmt.Fprintf(&b, "<h3>envgen: %s</h3>\n<p><code>%s</code></p>\n<table>\n<tr><th>Result</th><th>Check</th><th>Item</th><th>Evidence</th></tr>\n", words[verdict.OK], cell(verdict.Message))
	const row = "<tr><td>%s</td><td>%s</td><td><code>%s</code></td><td><code>%s</code></td></tr>\n"
	for _, f := range findingsOf(verdict) {
		fmt.Fprintf(&b, row, f.level, cell(f.source), cell(f.item), cell(f.note))
	}
	for _, result := range verdict.Gates {
		if result.Passed {
			fmt.Fprintf(&b, row, "passed", cell(result.Gate), cell(result.Checks[0].Item), cell(result.Checks[0].Note))
		}
	}
	return b.String() + "</table>\n\n"
}

// Inert breaks the one form of workflow command that the runner finds in the middle of a line. The
// other form must start its line, which no printed evidence does.
func Inert(log []byte) []byte { return bytes.ReplaceAll(log, []byte("##["), []byte("## [")) }
