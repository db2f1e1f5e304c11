package gitrepo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// History is the part of a Repository that reads refs and commits. Commits are named by their full
// ids, and an empty id stands for a commit without files.
type History interface {
	// Branch returns the name of the branch that is checked out, or "" if HEAD is detached.
	Branch(ctx context.Context) (string, error)
	// Refs returns the object that each ref names, by the ref's full name.
	Refs(ctx context.Context) (map[string]string, error)
	// Resolve returns the commit that a revision names. The error is ErrNoRevision if there is none.
	Resolve(ctx context.Context, revision string) (string, error)
	// Commits lists the commits that can be reached from one of from and from none of not. Each
	// comes before its parents. Ids that the repository does not have are passed over.
	Commits(ctx context.Context, from, not []string) ([]Commit, error)
	// MergeBase returns the newest common ancestor of two commits, or "" if they have none.
	MergeBase(ctx context.Context, a, b string) (string, error)
	// Compare returns the paths that differ between two commits.
	Compare(ctx context.Context, from, to string) (map[string]Delta, error)
	// VersionAt returns what a commit holds for a path. A folder is nothing.
	VersionAt(ctx context.Context, commit, path string) (Version, error)
	// HeadLog returns the reflog of HEAD, oldest first.
	HeadLog(ctx context.Context) ([]Move, error)
	// Stashes lists the stash, oldest first.
	Stashes(ctx context.Context) ([]Move, error)
	// AllLogs returns the entries of every reflog, those of other worktrees included.
	AllLogs(ctx context.Context) ([]Move, error)
}

// Commit is a commit's place in the history.
type Commit struct {
	ID      string
	Parents []string
}

// Delta is a path's version in two commits.
type Delta struct{ From, To Version }

// BranchInHeadFile reads the branch from the file HEAD. It fails where the refs are in a reftable.
func (l Location) BranchInHeadFile() (branch string, ok bool) {
	text := l.readFile("HEAD")
	branch, attached := strings.CutPrefix(text, "ref: refs/heads/")
	if !attached {
		branch = ""
	}
	return branch, text != "" && branch != ".invalid"
}

func (g *program) Branch(ctx context.Context) (string, error) {
	if branch, ok := g.at.BranchInHeadFile(); ok {
		return branch, nil
	}
	out, err := g.output(ctx, nil, "symbolic-ref", "--quiet", "HEAD")
	if saidNo(err) {
		err = nil
	}
	return strings.TrimPrefix(strings.TrimSpace(out), "refs/heads/"), err
}

func (g *program) Refs(ctx context.Context) (map[string]string, error) {
	out, err := g.output(ctx, nil, "rev-parse", "--all", "--symbolic", "--all")
	// Git prints the ids and then the names, in one order. Unlike for-each-ref, it opens no object
	// for this, and so it does not fail on a ref whose object is missing.
	words := strings.Split(strings.TrimSpace(out), "\n")
	ids := words[:len(words)/2]
	names := words[len(words)/2:]
	refs := make(map[string]string, len(ids))
	for i, id := range ids {
		if strings.HasPrefix(names[i], "refs/") && len(id) == 2*g.hash.Size() {
			refs[names[i]] = id
		}
	}
	return refs, err
}

func (g *program) Resolve(ctx context.Context, revision string) (string, error) {
	// A suffix cannot be put on every revision, such as :/text, so that takes a step of its own.
	id, err := g.object(ctx, revision, ErrNoRevision)
	if err != nil {
		return "", err
	}
	return g.object(ctx, id+"^{commit}", ErrNoRevision)
}

// object returns the id that a name stands for, or the given error if it stands for none.
func (g *program) object(ctx context.Context, name string, missing error) (string, error) {
	id, err := g.output(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
	if saidNo(err) || err == nil && strings.HasPrefix(id, "^") {
		return "", missing
	}
	return strings.TrimSpace(id), err
}

func (g *program) Commits(ctx context.Context, from, not []string) ([]Commit, error) {
	var in strings.Builder
	for prefix, ids := range map[string][]string{"": from, "^": not} {
		for _, id := range ids {
			if id != "" {
				fmt.Fprintln(&in, prefix+id)
			}
		}
	}
	out, err := g.output(ctx, strings.NewReader(in.String()), "rev-list", "--ignore-missing", "--topo-order", "--parents", "--stdin")
	var commits []Commit
	for line := range strings.Lines(out) {
		if ids := strings.Fields(line); len(ids) > 0 {
			commits = append(commits, Commit{ids[0], ids[1:]})
		}
	}
	return commits, err
}

func (g *program) MergeBase(ctx context.Context, a, b string) (string, error) {
	if a == "" || b == "" {
		return "", nil
	}
	out, err := g.output(ctx, nil, "merge-base", "--end-of-options", a, b)
	if saidNo(err) {
		err = nil
	}
	return strings.TrimSpace(out), err
}

func (g *program) Compare(ctx context.Context, from, to string) (map[string]Delta, error) {
	return g.rawDiff(ctx, "diff-tree", "-r", g.orEmptyTree(from), g.orEmptyTree(to))
}

func (g *program) VersionAt(ctx context.Context, commit, path string) (Version, error) {
	out, err := g.output(ctx, nil, "ls-tree", "-z", "--full-tree", g.orEmptyTree(commit), "--", ":(top,literal)"+path)
	// Git prints "mode type id", a tab and the path.
	described, _, _ := strings.Cut(out, "\t")
	if fields := strings.Fields(described); len(fields) == 3 && fields[1] != "tree" {
		return printedVersion(fields[0], fields[2]), err
	}
	return Version{}, err
}

// Operation is the state of a merge, a rebase or the like that git has begun and not finished.
type Operation struct {
	// Name is "merge", "rebase" and so on. It is empty if nothing is unfinished.
	Name string
	// Merging has the commits that a merge is bringing in.
	Merging []string
	// Onto is the new base of a rebase, and Replaying the tip of the commits that it copies there.
	Onto, Replaying string
	// Replayed has the commits that a rebase has taken up so far, in order. The old apply backend names none.
	Replayed []string
	// StoppedAt is the commit at which a rebase or a cherry-pick has stopped, for a conflict or an edit.
	StoppedAt string
}

// rebaseStep matches a line of a rebase's plan that replays a commit, and captures that commit.
var rebaseStep = regexp.MustCompile(`(?m)^[prefs][a-z]* (?:-[cC] )?([0-9a-f]{40,})\b`)

// Unfinished returns the operation that is half done in a checkout.
func (l Location) Unfinished() Operation {
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(l.GitDir, name))
		return err == nil
	}
	operation := Operation{Merging: strings.Fields(l.readFile("MERGE_HEAD"))}
	for _, marker := range [][2]string{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"}, {"BISECT_LOG", "bisect"},
	} {
		if file, name := marker[0], marker[1]; exists(file) {
			operation.Name = name
			if name == "rebase" {
				operation.Onto = l.readFile(file + "/onto")
				operation.Replaying = l.readFile(file + "/orig-head")
				operation.StoppedAt = l.readFile("REBASE_HEAD")
				for _, step := range rebaseStep.FindAllStringSubmatch(l.readFile(file+"/done"), -1) {
					operation.Replayed = append(operation.Replayed, step[1])
				}
			} else {
				operation.StoppedAt = l.readFile("CHERRY_PICK_HEAD")
			}
			break
		}
	}
	return operation
}

// Fetched returns the commits that the last fetch brought from another repository.
func (l Location) Fetched() []string {
	var ids []string
	for line := range strings.Lines(l.readFile("FETCH_HEAD")) {
		// A line is the id, a mark and a description that ends in the repository's address.
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(fields) == 3 && fields[2] != "." && !strings.HasSuffix(fields[2], " of .") {
			ids = append(ids, fields[0])
		}
	}
	return ids
}

// readFile returns the trimmed text of a file in the git folder, or "" if it cannot be read.
func (l Location) readFile(name string) string {
	return strings.TrimSpace(string(ReadRegular(filepath.Join(l.GitDir, name), os.Stat)))
}
