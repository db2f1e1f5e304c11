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
)

// Program is the backend that runs git.
type Program struct{}

// OnPath reports whether there is a git to run.
func OnPath() bool {
	_, err := exec.LookPath("git")
	return err == nil
}

type program struct {
	// dir is where git runs, and where holds the options that name the repository.
	dir   string
	where []string
	// index is the repository's index file, and env has further variables for git.
	index string
	env   []string
	hash  crypto.Hash
	head  string
}

// Open implements Backend.
func (Program) Open(ctx context.Context, at Location) (Repository, error) {
	pinned := []string{"--git-dir=" + at.GitDir, "--work-tree=" + at.Top}
	git := &program{dir: at.Top, index: filepath.Join(at.GitDir, "index"), hash: crypto.SHA1}
	// Git checks who owns a repository only when it finds it by itself, so let it where it can.
	if found, ok := At(at.Top); !ok || found != at {
		git.dir, git.where = at.GitDir, pinned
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
	git.head, git.where = head, pinned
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

func (g *program) Staged(ctx context.Context) (map[string]Version, error) {
	emptyTree := g.hash.New()
	emptyTree.Write([]byte("tree 0\x00"))
	out, err := g.output(ctx, nil, "diff-index", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev",
		"--ignore-submodules=none", cmp.Or(g.head, hex.EncodeToString(emptyTree.Sum(nil))), "--")
	if err != nil {
		return nil, err
	}
	inHead := map[string]Version{}
	for parts := strings.Split(out, "\x00"); len(parts) > 2; parts = parts[2:] {
		// :oldmode newmode oldid newid status
		fields := strings.Split(strings.TrimPrefix(parts[0], ":"), " ")
		mode, err := strconv.ParseUint(fields[0], 8, 32)
		if err != nil || len(fields) != 5 {
			return nil, fmt.Errorf("git diff-index printed %q", parts[0])
		}
		if inHead[parts[1]] = (Version{}); mode != 0 {
			inHead[parts[1]] = Version{uint32(mode), fields[2]}
		}
	}
	return inHead, nil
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
	out, err := g.output(ctx, nil, "config", "--name-only", "--get-regexp", `^filter\..*\.(clean|process)$`)
	if err != nil && !saidNo(err) {
		return nil, err
	}
	if !slices.ContainsFunc(strings.Fields(out), func(key string) bool { return !strings.HasPrefix(key, "filter.lfs.") }) {
		return None, nil
	}
	out, err = g.output(ctx, nil, "ls-files", "-z", "--full-name", "--", ":/", ":(top,exclude,attr:!filter)", ":(top,exclude,attr:filter=lfs)")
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
	options := append([]string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}, g.where...)
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, stdin, stdout, &stderr
	cmd.Env = append(CleanEnv(cmd.Environ()),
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
