package gitrepo

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Move is one entry of a reflog.
type Move struct {
	// Ref is the full name of the ref that moved, or HEAD for the HEAD of any worktree.
	Ref string
	// To is the commit that the ref moved to.
	To string
	// When is the time as git wrote it. It serves to tell entries apart.
	When string
	// Message is git's reason, such as "merge main: Fast-forward".
	Message string
}

// Time returns the second in which the ref moved, by the committer's clock. It is zero if that cannot be read.
func (m Move) Time() time.Time {
	digits, _, _ := strings.Cut(strings.Trim(m.When, " }"), " ")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// StashRef is the ref whose reflog is the stash.
const StashRef = "refs/stash"

// HeadLogFile is the file with the reflog of HEAD, unless the refs are in a reftable.
func (l Location) HeadLogFile() string { return filepath.Join(l.GitDir, "logs", "HEAD") }

// StashFile is the file that lists the stash, unless the refs are in a reftable.
func (l Location) StashFile() string { return filepath.Join(l.CommonDir(), "logs", StashRef) }

// HeadLog reads the reflog of HEAD from its file.
func (l Location) HeadLog() []Move { return readLog(l.HeadLogFile(), "HEAD") }

// Stashes reads the stash from its file.
func (l Location) Stashes() []Move { return readLog(l.StashFile(), StashRef) }

// AllLogs reads every reflog from its file.
func (l Location) AllLogs() []Move {
	common := l.CommonDir()
	logs := filepath.Join(common, "logs")
	var moves []Move
	_ = filepath.WalkDir(logs, func(name string, _ fs.DirEntry, _ error) error { // A log that cannot be read has no entries.
		moves = append(moves, readLog(name, filepath.ToSlash(strings.TrimPrefix(name, logs+string(filepath.Separator))))...)
		return nil
	})
	worktrees, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, worktree := range worktrees {
		moves = append(moves, Location{GitDir: filepath.Join(common, "worktrees", worktree.Name())}.HeadLog()...)
	}
	return moves
}

// readLog reads lines of the form "old new name <address> time zone", a tab and the message.
func readLog(name, ref string) []Move {
	data, _ := readRegularBytes(name)
	var moves []Move
	for line := range strings.Lines(string(data)) {
		about, message, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if fields := strings.SplitN(about, " ", 3); len(fields) == 3 {
			moves = append(moves, Move{Ref: ref, To: fields[1], When: fields[2][strings.LastIndexByte(fields[2], '>')+1:], Message: message})
		}
	}
	return moves
}

// readRegularBytes does not wait on a FIFO, and takes the bytes as they are: a reflog need not be UTF-8.
func readRegularBytes(name string) ([]byte, error) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	return os.ReadFile(name)
}

func (g *program) HeadLog(ctx context.Context) ([]Move, error) {
	if _, inFiles := g.at.BranchInHeadFile(); inFiles || g.head == "" {
		return g.at.HeadLog(), nil
	}
	return g.walkLogs(ctx, "HEAD")
}

func (g *program) AllLogs(ctx context.Context) ([]Move, error) {
	if _, inFiles := g.at.BranchInHeadFile(); inFiles || g.head == "" {
		return g.at.AllLogs(), nil
	}
	return g.walkLogs(ctx, "--all")
}

func (g *program) Stashes(ctx context.Context) ([]Move, error) {
	if _, inFiles := g.at.BranchInHeadFile(); inFiles {
		return g.at.Stashes(), nil
	}
	return g.walkLogs(ctx, "--glob="+StashRef+"*")
}

// walkLogs has git read the reflogs, which only git can where they are in a reftable.
func (g *program) walkLogs(ctx context.Context, which string) ([]Move, error) {
	out, err := g.output(ctx, nil, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gD %gs", which, "--")
	var moves []Move
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(strings.TrimRight(line, "\r\n"), " ", 3); len(fields) == 3 {
			ref, when, _ := strings.Cut(fields[1], "@{")
			moves = append(moves, Move{Ref: ref, To: fields[0], When: when, Message: fields[2]})
		}
	}
	slices.Reverse(moves)
	return moves, err
}
