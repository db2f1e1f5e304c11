package gates

import (
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/envgen/envgen/gates/internal/lookup"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/runtime/trace"
)

// Worktree is what a gate looks at: the files, and their change as it was before the first gate ran.
// It is valid until the gate returns. In a plain folder, the methods that read the change return
// ErrNoRepository.
type Worktree struct {
	Dir string
	// Root opens the agent's paths without leaving Dir.
	Root *os.Root

	turn
	// config is the entry of the gate that is running.
	config gatespec.Config
	// suites takes the test runs that this gate's verdict rests on, for the reports.
	suites []trace.Suite
	// advice is what a correction tells the agent to do if this gate fails. A gate may replace it.
	advice string
}

// turn is what all the gates of one turn share. They run one after another.
type turn struct {
	phase *worktree.Phase
	// configs has all the gates of the turn.
	configs []gatespec.Config
	// document is the valid envelope. It is nil as a phase begins.
	document *envelope.Document
	// change is nil in a plain folder.
	change change.Set
	// environ is the environment of every command, before its own variables are added.
	environ []string
	// tests remembers the runs of the tests gates, so that none is made twice.
	tests *testgates.Turn
	// cleanups are called after the last gate.
	cleanups []func()
}

func (t *turn) endGates() {
	for _, cleanup := range t.cleanups {
		cleanup()
	}
	t.cleanups = nil
}

// Change is one changed file: its Path, How it changed, its Author, and whether it is Open work.
type Change = trace.Change

// ByAgent is the Author of the changes that the agent must answer for.
const ByAgent = string(change.Agent)

// Line is a line of a text file, without its ending. Its Number counts from 1.
type Line = change.Line

// Head is the Commit and the Branch that are checked out. Commit is empty before the first commit,
// and Branch is empty if HEAD is detached.
type Head = change.Head

// Claims returns the strings in the field of the envelope that the gate's option field points at, each once.
func (w *Worktree) Claims() []string { return stringsAt(w.document, w.config.Field()) }

// Open opens the file or folder that a claimed path leads to. It refuses a path that leads outside
// the worktree, a FIFO and a device. The error is worded as the note of a check.
func (w *Worktree) Open(claim string) (*os.File, fs.FileInfo, error) { return w.paths().Open(claim) }

// Changed returns the paths that the agent changed, as diff_matches_claims wants them named.
func (w *Worktree) Changed() ([]string, error) {
	if w.change == nil {
		return nil, ErrNoRepository
	}
	paths := []string{}
	for _, file := range w.agentsWork() {
		paths = append(paths, file.Path)
	}
	return paths, nil
}

// Changes returns the changed files of every author, by path.
func (w *Worktree) Changes() ([]Change, error) {
	if w.change == nil {
		return nil, ErrNoRepository
	}
	var changes []Change
	for _, file := range w.change.Files() {
		if !file.Incidental {
			changes = append(changes, Change{
				Path: file.Path, How: string(file.How), Author: string(file.Author), Open: file.Open,
			})
		}
	}
	return changes, nil
}

// Before opens a file as it was when the phase began. The error is fs.ErrNotExist if there was none.
func (w *Worktree) Before(ctx context.Context, path string) (io.ReadCloser, error) {
	if w.change == nil {
		return nil, ErrNoRepository
	}
	content, _, err := w.change.Before(ctx, path)
	return content, err
}

// After opens a file as it is now. The error is fs.ErrNotExist if there is none.
func (w *Worktree) After(ctx context.Context, path string) (io.ReadCloser, error) {
	if w.change == nil {
		return nil, ErrNoRepository
	}
	content, _, err := w.change.After(ctx, path)
	return content, err
}

// AddedLines returns the lines that a file has gained. A file that is not text has none.
func (w *Worktree) AddedLines(ctx context.Context, path string) ([]Line, error) {
	if w.change == nil {
		return nil, ErrNoRepository
	}
	added, _, err := w.change.Lines(ctx, path)
	return added, err
}

// Heads returns what was checked out when the phase began, and what is now.
func (w *Worktree) Heads(ctx context.Context) (start, now Head, err error) {
	if w.change == nil {
		return Head{}, Head{}, ErrNoRepository
	}
	return w.change.Heads(ctx)
}

// paths looks up the paths that an agent claims.
func (w *Worktree) paths() lookup.Tree { return lookup.Tree{Dir: w.Dir, Root: w.Root} }

// claimedPaths is Claims in the worktree's own spelling, without those that name no place in it.
func (w *Worktree) claimedPaths() []string { return w.paths().Entries(w.Claims()) }

// agentsWork returns the changes that the agent made and must answer for.
func (w *Worktree) agentsWork() []change.File { return w.workOf(change.Agent) }

// workOf returns the changes of one author, without those that nobody need claim.
func (w *Worktree) workOf(author change.Author) []change.File {
	var files []change.File
	for _, file := range w.change.Files() {
		if file.Author == author && !file.Incidental {
			files = append(files, file)
		}
	}
	return files
}

// stringsAt returns the strings in a field that holds one or a list of them, each once. The path may be nil.
func stringsAt(document *envelope.Document, path shape.Path) []string {
	if path == nil {
		return nil
	}
	var texts []string
	seen := map[string]bool{}
	for _, value := range path.Select(document) {
		items := []*jsontree.Value{value}
		if value.Is(jsontree.Array) {
			items = value.Items
		}
		for _, item := range items {
			if item.Is(jsontree.String) && !seen[item.Text] {
				seen[item.Text] = true
				texts = append(texts, item.Text)
			}
		}
	}
	return texts
}
