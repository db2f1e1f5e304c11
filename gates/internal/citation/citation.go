// Package citation looks up the files, lines and quotes that an envelope cites, for the gate
// citations_exist. It holds one file in memory at a time.
package citation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/envgen/envgen/gates/internal/lookup"
	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/trace"
)

// span is a run of lines, counted from 1. The zero span cites no line.
type span struct{ first, last int }

// place is a citation that has been read.
type place struct {
	// index is the citation's position in the envelope.
	index int
	item  string
	// path is the worktree's own spelling of the file.
	path  string
	lines span
	// lastLine is the highest line that the path or the line's own field cites.
	lastLine int
	quote    []byte
}

// Check returns one check for each citation, in their order. The set is nil in a plain folder.
func Check(ctx context.Context, tree lookup.Tree, set change.Set, citations []Citation) ([]trace.Check, error) {
	checks := make([]trace.Check, len(citations))
	var places []place
	for i, c := range citations {
		p, err := read(tree, c)
		p.index = i
		if err != nil {
			checks[i] = evidence.Fail(p.item, err.Error())
		} else {
			places = append(places, p)
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.path, b.path) })
	work := budget(maxWork)
	var current *file
	for _, p := range places {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if current == nil || current.path != p.path {
			current = newFile(ctx, tree, set, p.path, &work)
		}
		checks[p.index] = current.check(p)
	}
	return checks, nil
}

const linesPattern = `L?(\d+)(?::\d+)?(?: ?[-–] ?L?(\d+)(?::\d+)?)?`

var (
	// pathWithLines matches a.go:12, a.go:12-20, a.go:12:5 and a.go#L12-L20.
	pathWithLines = regexp.MustCompile(`^(.+?)[:#]` + linesPattern + `$`)
	linesAlone    = regexp.MustCompile(`^` + linesPattern + `$`)
)

// read takes a citation apart. The place has its item even if there is an error.
func read(tree lookup.Tree, c Citation) (p place, err error) {
	p = place{item: cmp.Or(c.Path, "a citation"), quote: pack(nil, []byte(c.Quote))}
	path := c.Path
	if match := pathWithLines.FindStringSubmatch(path); match != nil && !exists(tree, path) {
		path = match[1]
		if p.lines, err = spanOf(match[2], match[3]); err != nil {
			return p, err
		}
	} else if c.Line != "" {
		p.item += ":" + c.Line
	}
	p.lastLine = p.lines.last
	if c.Line != "" {
		match := linesAlone.FindStringSubmatch(c.Line)
		if match == nil {
			return p, errors.New("not a line's number")
		}
		lines, err := spanOf(match[1], match[2])
		if err != nil {
			return p, err
		}
		p.lines = cmp.Or(p.lines, lines)
		p.lastLine = max(p.lastLine, lines.last)
	}
	if path == "" {
		return p, errors.New("names no file")
	}
	p.path, err = tree.Entry(path)
	if err == nil && strings.HasPrefix(strings.ToLower(p.path)+"/", ".git/") {
		err = errors.New("git's own file, which is not part of the worktree")
	}
	return p, err
}

// exists finds a file whose own name ends as a line's number does.
func exists(tree lookup.Tree, claim string) bool {
	path, err := tree.Entry(claim)
	if err == nil {
		_, err = tree.Root.Lstat(path)
	}
	return err == nil
}

func spanOf(first, last string) (span, error) {
	// A number that is too large becomes the largest one, which no file has as a line.
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(cmp.Or(last, first))
	switch {
	case from == 0:
		return span{}, errors.New("lines count from 1")
	case to < from:
		return span{}, errors.New("the range of lines ends before it starts")
	}
	return span{from, to}, nil
}

// side is a file as it is now, or as it was before the change.
type side struct {
	// err says why there is no such file.
	err error
	// read returns its text.
	read func() (*text, error)
}

// file is a cited file. Each side is read at most once, when a citation needs it.
type file struct {
	path   string
	work   *budget
	now    side
	before func() side
}

func newFile(ctx context.Context, tree lookup.Tree, set change.Set, path string, work *budget) *file {
	f := &file{path: path, work: work}
	opened, info, err := tree.Open(path)
	f.now.err = err
	if err == nil {
		opened.Close()
		if info.IsDir() {
			f.now.err = errors.New("a folder, not a file")
		}
	}
	f.now.read = sync.OnceValues(func() (*text, error) {
		opened, _, err := tree.Open(path)
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		return work.read(opened)
	})
	f.before = sync.OnceValue(func() side { return sideBefore(ctx, set, path, work) })
	return f
}

func sideBefore(ctx context.Context, set change.Set, path string, work *budget) side {
	if set == nil {
		return side{err: fs.ErrNotExist}
	}
	if _, changed := set.Find(path); !changed {
		return side{err: fs.ErrNotExist}
	}
	opened, mode, err := set.Before(ctx, path)
	if err != nil {
		return side{err: err}
	}
	defer opened.Close()
	if !mode.IsRegular() {
		return side{err: fs.ErrNotExist}
	}
	content, err := work.read(opened)
	return side{read: func() (*text, error) { return content, err }}
}

func (f *file) check(p place) trace.Check {
	note, exact, err := f.lookUp(f.now, p)
	switch {
	case err == nil && exact:
		return evidence.Pass(p.item, note)
	case err == nil:
		return evidence.Warn(p.item, note)
	case errors.Is(err, lookup.ErrOutside):
		return evidence.Fail(p.item, err.Error())
	}
	if note, _, errBefore := f.lookUp(f.before(), p); errBefore == nil {
		return evidence.Warn(p.item, "only before the change: "+note)
	}
	return evidence.Fail(p.item, err.Error())
}

// lookUp says what one side of the file has of a place. It is not exact if the quote is at another line.
func (f *file) lookUp(s side, p place) (note string, exact bool, err error) {
	if s.err != nil || p.lastLine == 0 && len(p.quote) == 0 {
		return "the file exists", true, s.err
	}
	t, err := s.read()
	if err != nil {
		return "", false, err
	}
	length := fmt.Sprintf("the file has %d lines", t.lineCount())
	if t.lineCount() == 1 {
		length = "the file has 1 line"
	}
	if p.lastLine > t.lineCount() {
		return "", false, fmt.Errorf("there is no line %d; %s", p.lastLine, length)
	}
	if len(p.quote) == 0 {
		return length, true, nil
	}
	line, err := f.work.find(t, p.quote, p.lines)
	if err != nil || line > 0 {
		return fmt.Sprintf("the quote is at line %d", line), true, err
	}
	if p.lines != (span{}) {
		if line, err = f.work.find(t, p.quote, span{}); err != nil || line > 0 {
			return fmt.Sprintf("the quote is at line %d, not at line %d", line, p.lines.first), false, err
		}
	}
	return "", false, errors.New("the quote is not in the file")
}
