package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/system/environ"
)

// Program is the backend that runs git.
type Program struct{}

// OnPath reports whether there is a git to run.
func OnPath() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

type program struct {
	at Location
	// dir is where git runs, and where holds the options that name the repository.
	dir   string
	where []string
	// index is the repository's index file, and env has further variables for git.
	index string
	env   []string
	hash  crypto.Hash
	head  string
	// settings is shared with the copies of a program, and read once.
	settings *cachedSettings
	// runsHooks is set for a command that writes, which the repository's hooks may refuse.
	runsHooks bool
}

// Open implements Backend.
func (Program) Open(ctx context.Context, at Location) (Repository, error) {
	pinned := []string{"--git-dir=" + at.GitDir, "--work-tree=" + at.Top}
	git := &program{at: at, dir: at.Top, index: filepath.Join(at.GitDir, "index"), hash: crypto.SHA1, settings: new(cachedSettings)}
	// Git checks who owns a repository only when it finds it by itself, so let it where it can.
	if found, ok := At(at.Top); !ok || found != at {
		git.dir = at.GitDir
		git.where = pinned
	}
	out, err := git.output(ctx, nil, "rev-parse", "--show-object-format", "--verify", "--quiet", "HEAD")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fmt.Errorf("%w; without git, use the backend of package gates/gogit", err)
	} else if err != nil && !saidNo(err) {
		return nil, err
	}
	format, head, _ := strings.Cut(strings.TrimSpace(out), "\n")
	if format == "sha256" {
		git.hash = crypto.SHA256
	}
	git.head = head
	git.where = pinned
	return git, nil
}

func (g *program) Hash() crypto.Hash { return g.hash }
func (g *program) Head() string      { return g.head }
func (g *program) Close() error      { return nil }

func (g *program) Index(ctx context.Context) ([]Entry, error) {
	entries, err := ReadIndex(g.index, g.hash)
	if errors.Is(err, ErrPartialIndex) {
		return g.expandedIndex(ctx)
	}
	return entries, err
}

// expandedIndex has git turn a copy of a split or sparse index into a plain one.
func (g *program) expandedIndex(ctx context.Context) ([]Entry, error) {
	partial, err := os.ReadFile(g.index)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "envgen-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	name := filepath.Join(scratch, "index")
	if err := os.WriteFile(name, partial, 0o600); err != nil {
		return nil, err
	}
	onCopy := *g
	onCopy.env = []string{"GIT_INDEX_FILE=" + name}
	onCopy.where = slices.Concat(g.where, []string{"-c", "index.sparse=false", "-c", "core.splitIndex=false"})
	if _, err := onCopy.output(ctx, nil, "update-index", "--no-split-index", "--force-write-index"); err != nil {
		return nil, err
	}
	return ReadIndex(name, g.hash)
}

func (g *program) Staged(ctx context.Context, commit string) (map[string]Version, error) {
	deltas, err := g.rawDiff(ctx, "diff-index", "--cached", g.orEmptyTree(commit))
	inCommit := make(map[string]Version, len(deltas))
	for path, delta := range deltas {
		inCommit[path] = delta.From
	}
	return inCommit, err
}

func (g *program) orEmptyTree(commit string) string {
	emptyTree := g.hash.New()
	emptyTree.Write([]byte("tree 0\x00"))
	return cmp.Or(commit, hex.EncodeToString(emptyTree.Sum(nil)))
}

// rawDiff runs one of git's diff commands and reads what it prints.
func (g *program) rawDiff(ctx context.Context, command string, args ...string) (map[string]Delta, error) {
	options := []string{command, "--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"}
	out, err := g.output(ctx, nil, slices.Concat(options, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	deltas := map[string]Delta{}
	for parts := strings.Split(out, "\x00"); len(parts) > 2; parts = parts[2:] {
		// Each path follows ":oldmode newmode oldid newid status".
		fields := strings.Split(strings.TrimPrefix(parts[0], ":"), " ")
		if len(fields) != 5 {
			return nil, fmt.Errorf("git %s printed %q", command, parts[0])
		}
		deltas[parts[1]] = Delta{printedVersion(fields[0], fields[2]), printedVersion(fields[1], fields[3])}
	}
	return deltas, nil
}

func printedVersion(octalMode, id string) Version {
	mode, err := strconv.ParseUint(octalMode, 8, 32)
	if err != nil || mode == 0 {
		return Version{}
	}
	return Version{uint32(mode), id}
}

func (g *program) Ignored(ctx context.Context, paths []string) (map[string]bool, error) {
	// The ./ keeps a leading colon from being read as pathspec magic.
	in := strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, err := g.output(ctx, in, "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !saidNo(err) {
		return nil, err
	}
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(out, "\x00") {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored, nil
}

func (g *program) Filtered(ctx context.Context) (func(string) bool, error) {
	if settings, err := g.Settings(ctx); err != nil || !settings.HasFilter() {
		return None, err
	}
	out, err := g.output(ctx, nil, "ls-files", "-z", "--full-name", "--", ":/", ":(top,exclude,attr:!filter)", ":(top,exclude,attr:filter=lfs)")
	filtered := map[string]bool{}
	for path := range strings.SplitSeq(out, "\x00") {
		filtered[path] = true
	}
	return func(path string) bool { return filtered[path] }, err
}

func (g *program) Blob(ctx context.Context, id string, w io.Writer) error {
	return g.run(ctx, nil, w, "cat-file", "blob", id)
}

func (g *program) Checkout(ctx context.Context, id, path string, w io.Writer) error {
	return g.run(ctx, nil, w, "cat-file", "--filters", "--path="+path, id)
}

func (g *program) output(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	var out strings.Builder
	err := g.run(ctx, stdin, &out, args...)
	return out.String(), err
}

// patience ends a git that waits for ever, as it does on a FIFO named .gitignore.
const patience = 5 * time.Minute

func (g *program) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	options := append([]string{"-c", "core.fsmonitor="}, g.where...)
	if !g.runsHooks {
		options = append(options, "-c", "core.hooksPath="+os.DevNull)
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var stderr bytes.Buffer
	cmd.Dir = g.dir
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	cmd.Env = append(environ.Clean(cmd.Environ()),
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_TERMINAL_PROMPT=0", "GIT_FLUSH=0")
	cmd.Env = append(cmd.Env, g.env...)
	cmd.WaitDelay = 10 * time.Second
	err := cmd.Run()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case stderr.Len() > 0:
		err = fmt.Errorf("%s (%w)", bytes.TrimSpace(stderr.Bytes()), err)
	}
	return fmt.Errorf("git %s in %s: %w", args[0], g.dir, err)
}

// saidNo reports exit status 1, with which git answers that it found nothing.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
