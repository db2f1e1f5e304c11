package shortcut

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/internal/source/lexer"
	"github.com/envgen/envgen/internal/source/settings"
	"github.com/envgen/envgen/internal/source/syntax"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/lines"
)

// maxTokenized is the size of the largest file that is read, not counting its overlong lines. Tokens take
// up to fifty times the memory of their text.
const maxTokenized = 4 << 20

// edit is a changed file.
type edit struct {
	path          string
	role          role
	how           change.How
	before, after *version
	// earlier has the file as each earlier turn with open work left it, oldest first.
	earlier []*version
}

// version is a file as it was or as it is. A file that does not exist is empty.
type version struct {
	path, content string
	lines         []string
	// changed marks the lines that the other version lacks. Like lines, it counts from 0.
	changed []bool
	parsed  *syntax.File
}

func (v *version) code() *syntax.File {
	if v.parsed == nil {
		v.parsed = syntax.Parse(v.path, v.content)
	}
	return v.parsed
}

// firstChanged returns the first changed line from first to last, or 0.
func (v *version) firstChanged(first, last int) int {
	for line := max(first, 1); line <= min(last, len(v.changed)); line++ {
		if v.changed[line-1] {
			return line
		}
	}
	return 0
}

func (v *version) finding(line int, detail string) Finding {
	finding := Finding{Path: v.path, Line: line, Detail: detail}
	if line >= 1 && line <= len(v.lines) {
		finding.Text = strings.TrimSpace(v.lines[line-1])
	}
	return finding
}

// read adds a file to the search, or says why it does not.
func (s *search) read(ctx context.Context, set change.Set, file change.File, sorter sorter) {
	isSource := syntax.LanguageOf(file.Path) != syntax.Other
	isEdited := file.How == change.Added || file.How == change.Modified || file.How == change.Deleted
	if file.Special || !isEdited || !isSource && !settings.Configures(file.Path) || ctx.Err() != nil {
		return
	}
	before, errBefore := readText(ctx, set.Before, file.Path)
	after, errAfter := readText(ctx, set.After, file.Path)
	// What a file is goes by its old content, or a new first line would hide the rest.
	known := before
	if file.How == change.Added {
		known = after
	}
	switch {
	case lexer.IsSomeoneElses(file.Path, known) || errAfter == nil && errBefore != nil && after == "":
		return
	case errAfter != nil:
		s.gaps = append(s.gaps, Gap{file.Path, errAfter.Error(), errors.Is(errAfter, errBinary)})
		return
	case readableSize(after) > maxTokenized:
		s.gaps = append(s.gaps, Gap{Path: file.Path, Reason: fmt.Sprintf("it has over %d MiB of code", maxTokenized>>20)})
		return
	case readableSize(before) > maxTokenized:
		before = ""
	}
	e := &edit{path: file.Path, role: sorter.roleOf(file.Path, known), how: file.How}
	e.before = newVersion(file.Path, before)
	e.after = newVersion(file.Path, after)
	e.readEarlier(ctx, set)
	for _, difference := range lines.Diff(e.before.lines, e.after.lines) {
		e.before.markChanged(difference.Old)
		e.after.markChanged(difference.New)
	}
	if slices.ContainsFunc(e.after.lines, func(line string) bool { return len(line) > syntax.MaxLine }) {
		reason := fmt.Sprintf("a line has over %d bytes, and the rest of it was passed over", syntax.MaxLine)
		s.gaps = append(s.gaps, Gap{file.Path, reason, true})
	}
	s.edits = append(s.edits, e)
}

func newVersion(path, content string) *version {
	split := lines.Split(content)
	return &version{path: path, content: content, lines: split, changed: make([]bool, len(split))}
}

func (v *version) markChanged(span lines.Span) {
	for i := span.From; i < span.To; i++ {
		v.changed[i] = true
	}
}

func readableSize(content string) (size int) {
	for line := range strings.Lines(content) {
		size += min(len(line), syntax.MaxLine)
	}
	return size
}

var (
	errBinary   = errors.New("it is binary")
	errTooLarge = fmt.Errorf("it is over %d MiB", lines.MaxBytes>>20)
)

// opener opens one side of a change.
type opener func(ctx context.Context, path string) (io.ReadCloser, fs.FileMode, error)

// readText returns a file's text. A file that is missing, or is a link, has none.
func readText(ctx context.Context, open opener, path string) (string, error) {
	file, mode, err := open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	if !mode.IsRegular() {
		return "", nil
	}
	content, err := textfile.Read(file, lines.MaxBytes)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return "", errTooLarge
	case err != nil:
		return "", err
	// Most languages allow a NUL in a comment, so that alone must not hide a file.
	case !lines.IsText(content) && !utf8.Valid(content):
		return "", errBinary
	}
	return string(content), nil
}
