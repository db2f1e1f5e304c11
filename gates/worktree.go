package gates

import (
	"context"
	"io"
	"os"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/worktree/change"
)

// Worktree is what a gate looks at: the files, and their change as it was before the first gate ran.
// It is valid until the gate returns. In a plain folder its methods return ErrNoRepository.
type Worktree struct {
	Dir string
	// Root opens the agent's paths without leaving Dir.
	Root *os.Root

	turn *gate.Turn
}

// Change is one changed file.
type Change struct {
	// Path has slashes and starts at the worktree.
	Path string
	// How is "added", "modified", "deleted" or "mode changed". It is empty if the file is as it was,
	// and only the index or HEAD holds a change to it.
	How string
	// Author is [ByAgent], or "commits" for other people's commits, "gate" for a gate's command,
	// "phase" for another phase, or "unknown".
	Author string
}

// ByAgent is the Author of the changes that the agent must answer for.
const ByAgent = string(change.Agent)

// Line is a line of a text file, without its ending. Number counts from 1.
type Line struct {
	Number int
	Text   string
}

// Head is what is checked out. Commit is empty before the first commit, and Branch is empty if HEAD is detached.
type Head struct{ Commit, Branch string }

func (w *Worktree) change() (change.Set, error) {
	if w.turn == nil || w.turn.Change == nil {
		return nil, ErrNoRepository
	}
	return w.turn.Change, nil
}

// Changed returns the paths that the agent changed, as diff_matches_claims wants them named.
func (w *Worktree) Changed() ([]string, error) {
	if _, err := w.change(); err != nil {
		return nil, err
	}
	paths := []string{}
	for _, file := range w.turn.AgentsWork() {
		paths = append(paths, file.Path)
	}
	return paths, nil
}

// Changes returns the changed files of every author, by path.
func (w *Worktree) Changes() ([]Change, error) {
	set, err := w.change()
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, file := range set.Files() {
		if !file.Incidental {
			changes = append(changes, Change{file.Path, string(file.How), string(file.Author)})
		}
	}
	return changes, nil
}

// Before opens a file as it was when the phase began. The error is fs.ErrNotExist if there was none.
func (w *Worktree) Before(ctx context.Context, path string) (io.ReadCloser, error) {
	set, err := w.change()
	if err != nil {
		return nil, err
	}
	content, _, err := set.Before(ctx, path)
	return content, err
}

// After opens a file as it is now. The error is fs.ErrNotExist if there is none.
func (w *Worktree) After(ctx context.Context, path string) (io.ReadCloser, error) {
	set, err := w.change()
	if err != nil {
		return nil, err
	}
	content, _, err := set.After(ctx, path)
	return content, err
}

// AddedLines returns the lines that a file has gained. A file that is not text has none.
func (w *Worktree) AddedLines(ctx context.Context, path string) ([]Line, error) {
	set, err := w.change()
	if err != nil {
		return nil, err
	}
	added, _, err := set.Lines(ctx, path)
	lines := make([]Line, len(added))
	for i, line := range added {
		lines[i] = Line(line)
	}
	return lines, err
}

// Heads returns what was checked out when the phase began, and what is now.
func (w *Worktree) Heads(ctx context.Context) (start, now Head, err error) {
	set, err := w.change()
	if err != nil {
		return start, now, err
	}
	first, last, err := set.Heads(ctx)
	return Head(first), Head(last), err
}
