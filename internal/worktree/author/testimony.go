package author

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// Witness knows what the agent's tools did, and when.
type Witness interface {
	// Author returns change.Agent, change.Unknown or change.Other.
	Author(change.Event) change.Author
}

// Absent is the witness of a turn that was interrupted, and of whose tools nothing is known. A person
// may have been at the keyboard since.
type Absent struct{}

// Author implements Witness.
func (Absent) Author(change.Event) change.Author { return change.Unknown }

// Testimony is what a witness says of the changes in one diff. With no witness they are all the agent's.
type Testimony struct {
	witness Witness
	diff    *scan.Diff
	dater   dater
}

// Ask returns a witness's testimony. The witness may be nil.
func Ask(witness Witness, diff *scan.Diff) Testimony {
	return Testimony{witness, diff, dater{diff.Then, map[string][]disk.Stamp{}}}
}

func (t Testimony) author(event change.Event) change.Author {
	if t.witness == nil {
		return change.Agent
	}
	return t.witness.Author(event)
}

// Given has the authors that an earlier scan of the phase gave, by path.
type Given map[string]given

type given struct {
	Author change.Author
	// State is what the file was then. The agent's files stay its own whatever they hold, so they need none.
	State string
}

// Apply puts each change that would be the agent's to the witness, unless it has an author from an
// earlier scan. It returns the authors that the next scan must keep to.
func (t Testimony) Apply(ctx context.Context, earlier Given) Given {
	now := Given{}
	for _, changed := range t.diff.Changes() {
		inDoubt := changed.Author == change.OtherPhase && changed.Disputed
		if changed.Author != change.Agent && !inDoubt {
			continue
		}
		said := earlier[changed.Path]
		if said.Author == "" || said.Author != change.Agent && said.State != t.state(ctx, changed) {
			said = given{Author: t.ofChange(changed)}
		}
		if said.Author != change.Agent {
			said.State = t.state(ctx, changed)
			changed.Author = said.Author
			changed.Disputed = false
		}
		now[changed.Path] = said
	}
	return now
}

func (t Testimony) state(ctx context.Context, changed *scan.Change) string {
	if r := t.diff.Now.Repo(changed.Path); changed.How == "" && r != nil {
		return fmt.Sprint(r.Versions(changed.Path))
	}
	return fmt.Sprint(changed.Now.GitMode(), t.diff.Now.Identity(ctx, changed.Path, changed.Now))
}

func (t Testimony) ofChange(changed *scan.Change) change.Author {
	if t.witness == nil {
		return change.Agent
	}
	if changed.How != "" {
		return t.author(t.dater.event(changed.Path, changed.Now))
	}
	at := t.diff.Then.Repos[t.diff.Then.Owner(changed.Path)].Location
	event := t.dater.gitEvent(at.HeadLogFile())
	if changed.Staged {
		event = t.dater.gitEvent(at.IndexFile())
	}
	// Git rewrites both files for many reasons, even for git status.
	event.Path = t.diff.Then.Abs(changed.Path)
	event.Vague = true
	return t.author(event)
}

// OthersChanged reports whether somebody else has surely written or removed a file, which git may ignore.
func (t Testimony) OthersChanged(path string) bool {
	if changed := t.diff.Find(path); changed != nil && !changed.Open {
		return changed.Author == change.Other
	}
	return t.witness != nil && t.author(t.dater.event(path, t.diff.Now.File(path))) == change.Other
}

// OthersUnstaged reports whether all that has happened to a repository's index is surely somebody else's doing.
func (t Testimony) OthersUnstaged(at gitrepo.Location) bool {
	event := t.dater.gitEvent(at.IndexFile())
	event.Vague = true
	return t.author(event) == change.Other
}

// OthersUnstashed reports whether somebody else has surely made the last change to a repository's stash.
func (t Testimony) OthersUnstashed(at gitrepo.Location) bool {
	name := at.StashFile()
	if !disk.Exists(name) {
		name = filepath.Dir(name) // Git removes the file along with the last stash.
	}
	return t.author(t.dater.gitEvent(name)) == change.Other
}

// Moves is what the agent may have done to the HEAD of one repository since the snapshot.
type Moves struct {
	// Commits are those that it made with git commit. Each has the commit that HEAD was at as its parent.
	Commits []gitrepo.Commit
	// Head is where it left HEAD. Somebody else may have moved on from there.
	Head string
}

// OfHead sorts the moves of a repository's HEAD into the agent's and other people's.
func (t Testimony) OfHead(ctx context.Context, r *scan.Repo, then scan.RepoInfo) (Moves, error) {
	all, err := r.Git.HeadLog(ctx)
	moves := then.Past.Mark.After(all)
	found := Moves{Head: r.Head}
	previous := then.Head
	othersSince := false
	for i, move := range moves {
		byOthers := t.author(t.moveEvent(r.Location, move, i == len(moves)-1)) == change.Other
		switch {
		case !byOthers:
			found.Head = r.Head
		case !othersSince:
			found.Head = previous
		}
		if !byOthers && commitsByHand.MatchString(move.Message) {
			found.Commits = append(found.Commits, gitrepo.Commit{ID: move.To, Parents: []string{previous}})
		}
		othersSince = byOthers
		previous = move.To
	}
	return found, err
}

// moveEvent dates a move of HEAD. The reflog's own time is that of the last one, and of the others it
// tells only the second.
func (t Testimony) moveEvent(at gitrepo.Location, move gitrepo.Move, isLast bool) change.Event {
	event := t.dater.gitEvent(at.HeadLogFile())
	if isLast {
		return event
	}
	event.Vague = true
	start := move.Time()
	end := start.Add(time.Second)
	if start.After(event.Since) && start.Before(event.At) {
		event.NotBefore = start
	}
	if end.After(event.Since) && end.Before(event.At) {
		event.At = end
	}
	return event
}

// MovedHead reports whether the agent has surely made the last move of a repository's HEAD, after the
// given time. The witness may be nil.
func MovedHead(witness Witness, at gitrepo.Location, since time.Time) bool {
	stamp, err := disk.Lstat(at.HeadLogFile())
	event := change.Event{Path: at.HeadLogFile(), Since: since, At: time.Unix(0, stamp.Written())}
	return witness != nil && err == nil && event.At.After(since) && witness.Author(event) == change.Agent
}
