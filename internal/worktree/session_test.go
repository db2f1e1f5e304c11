package worktree_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

// diary is a witness that knows who was at work when.
type diary struct {
	spans []diarySpan
}

type diarySpan struct {
	who      change.Author
	from, to time.Time
}

func (d *diary) Author(event change.Event) change.Author {
	found := change.Other
	for _, span := range d.spans {
		holds := !event.At.Before(span.from) && event.At.Before(span.to)
		mayHold := event.Vague && span.from.Before(event.At) && span.to.After(event.Since) && span.to.After(event.NotBefore)
		switch {
		case span.who == change.Other:
		case holds && !event.Vague:
			return span.who
		case holds || mayHold:
			found = change.Unknown
		}
	}
	return found
}

// chat plays the turns of a session, as the hook does.
type chat struct {
	*testing.T
	dir      string
	options  worktree.Options
	boundary worktree.Boundary
	diary    *diary
	phase    *worktree.Phase
	// closed has the files that a commit had closed at the last prompt.
	closed []string
}

// step is one thing that happens in a session, with what the test expects of it.
type step func(*chat)

func newChat(t *testing.T, dir string, backend gitrepo.Backend, key string) *chat {
	c := &chat{T: t, dir: dir, diary: new(diary), boundary: worktree.Boundary{Protected: docs}}
	session := &worktree.Session{Key: key, Witness: c.diary, Interactive: true, JudgeSettings: judgeSettings}
	c.options = worktree.Options{Backend: backend, Protected: docs, Lifetime: worktree.UntilEnd, Session: session}
	return c
}

func judgeSettings(path string, before, after []byte) (isSettings, breaksHook bool) {
	return strings.HasPrefix(path, ".claude/"), bytes.Contains(before, []byte("hook")) && !bytes.Contains(after, []byte("hook"))
}

func (c *chat) play(steps ...step) {
	for _, next := range steps {
		next(c)
	}
}

// act leaves a gap around the script, since the file system's clock lags behind the system's.
func act(who change.Author, script string) step {
	return func(c *chat) {
		from := time.Now()
		time.Sleep(25 * time.Millisecond)
		shell(c, c.dir, script)
		c.diary.spans = append(c.diary.spans, diarySpan{who, from, time.Now()})
		time.Sleep(25 * time.Millisecond)
	}
}

func agent(script string) step   { return act(change.Agent, script) }
func person(script string) step  { return act(change.Other, script) }
func someone(script string) step { return act(change.Unknown, script) }

func noToolEvents(c *chat) { c.options.Session.Witness = nil }
func reverting(c *chat)    { c.boundary.Revert = true }

func prompt(c *chat) {
	open, err := worktree.OpenWorkOf(c.Context(), c.dir, c.options)
	must(c, err)
	c.closed = open.Committed()
	c.phase = begin(c.T, c.dir, c.options)
}

// resume stands for the new process that each event of the hook is.
func (c *chat) resume() {
	phase, err := worktree.Resume(c.dir, c.phase.Token(), c.options)
	must(c, err)
	c.phase = phase
}

func esc(c *chat) {
	c.resume()
	must(c, errors.Join(c.phase.LeaveOpen(c.Context()), c.phase.Release()))
}

func fails(c *chat)  { must(c, errors.Join(c.phase.LeaveOpen(c.Context()), c.phase.Release())) }
func passes(c *chat) { must(c, errors.Join(c.phase.CloseOpen(), c.phase.Release())) }

func accept(c *chat) {
	open, err := worktree.OpenWorkOf(c.Context(), c.dir, c.options)
	must(c, err)
	must(c, open.Accept())
}

func closedByCommit(paths string) step {
	return func(c *chat) { want(c, "closed by a commit", strings.Join(c.closed, " "), paths) }
}

func check(script string) step { return func(c *chat) { shell(c, c.dir, script) } }

// verdict is a stop, and what it must find.
type verdict struct {
	claims []string
	gate   string
	// authors lists the changes as author:path. An open file has a star, and one that is undone a tilde.
	authors, violations, warnings, branch string
	// before has the text that the gates get for a file as it was, and layers that of each earlier turn.
	before, layers map[string]string
}

func stop(v verdict) step {
	return func(c *chat) {
		c.resume()
		scanned, err := c.phase.Scan(c.Context(), c.boundary)
		must(c, err)
		defer scanned.Close()
		scanned.Claim(v.claims)
		found, err := scanned.Inspect(c.Context(), v.gate != "", func(set change.Set) {
			v.checkSet(c.T, set)
			shell(c, c.dir, v.gate)
		})
		must(c, err)
		want(c, "violations", pathsOf(found.Violations), v.violations, found.Violations)
		want(c, "warnings", warnedOf(found.Warnings), v.warnings, found.Warnings)
		want(c, "branch", found.Branch, v.branch)
		content, err := worktree.Content(c.Context(), c.dir, c.options)
		must(c, err)
		want(c, "the content as judged", found.Content, content)
	}
}

func (v verdict) checkSet(t *testing.T, set change.Set) {
	var authors []string
	for _, file := range set.Files() {
		mark := ""
		if file.Open {
			mark = map[bool]string{false: "*", true: "~"}[file.Incidental]
		}
		authors = append(authors, string(file.Author)+":"+file.Path+mark)
	}
	want(t, "authors", strings.Join(authors, " "), v.authors)
	for path, text := range v.before {
		want(t, path+" before", strings.Join(strings.Fields(side(t, set.Before, path)), " "), text)
	}
	for path, texts := range v.layers {
		var found []string
		for _, layer := range set.Earlier() {
			found = append(found, strings.Join(strings.Fields(side(t, layer.Open, path)), " "))
		}
		want(t, path+" in earlier turns", strings.Join(found, ", "), texts)
	}
}

type texts = map[string]string

const (
	fiveLines  = "seq 5 > src/util.go; seq 5 > docs/guide.md; commit;" + age
	editGuide  = "echo bad >> docs/guide.md;"
	withBranch = "git checkout -qb side; echo theirs >> docs/guide.md; git rm -q src/main.go; echo n > new; commit; git checkout -q main;"
)

type sessionCase struct {
	before string
	steps  []step
}

func playSessions(t *testing.T, cases map[string]sessionCase) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
				newChat(t, newRepo(t, "", fiveLines+c.before), backend, "first").play(c.steps...)
			})
		})
	}
}

func TestAWitnessTellsWhoseEditItIs(t *testing.T) {
	playSessions(t, map[string]sessionCase{
		"three authors": {steps: []step{
			reverting, prompt, agent(editUtil), person(editGuide + "echo mine > notes"), someone("echo x > docs/new"),
			stop(verdict{
				authors:  "other:docs/guide.md unknown:docs/new other:notes agent:src/util.go",
				warnings: "docs/guide.md docs/new", before: texts{"docs/guide.md": "1 2 3 4 5 bad", "docs/new": "none"},
			}),
			check("has docs/guide.md bad; test -f docs/new"),
		}},
		"a claim makes it the agent's, for good": {steps: []step{
			prompt, person(editGuide),
			stop(verdict{claims: []string{"docs/guide.md"}, authors: "agent:docs/guide.md", violations: "docs/guide.md"}),
			stop(verdict{authors: "agent:docs/guide.md", violations: "docs/guide.md", before: texts{"docs/guide.md": "1 2 3 4 5"}}),
		}},
		"an author stays until the content changes": {steps: []step{
			prompt, agent("rm src/main.go"), person("rm main.go; echo mine > notes; echo mine > more"),
			stop(verdict{authors: "unknown:main.go other:more other:notes agent:src/main.go"}),
			person("echo mine > src/new"), agent("touch notes; echo x >> more"),
			stop(verdict{authors: "unknown:main.go agent:more other:notes agent:src/main.go other:src/new"}),
		}},
		"what the person removes is no loss": {before: "echo mine > notes; echo A=1 > src/.env; echo x >> main.go; git stash -q", steps: []step{
			prompt, agent(editUtil), person("rm notes src/.env; git stash drop -q"),
			stop(verdict{authors: "other:notes agent:src/util.go"}),
		}},
		"a save while the gates run blocks nobody": {steps: []step{
			prompt, agent(editUtil), stop(verdict{gate: editGuide, authors: "agent:src/util.go", warnings: "docs/guide.md"}),
		}},
		"settings": {before: "mkdir .claude; echo hook | tee .claude/settings.json > .claude/settings.local.json; echo '*.local.json' >> .gitignore; commit", steps: []step{
			func(c *chat) { c.boundary.Protected = []string{".claude/settings.json"} },
			prompt, agent("echo allow >> .claude/settings.json"),
			stop(verdict{authors: "agent:.claude/settings.json", warnings: ".claude/settings.json"}), passes,
			prompt, agent("echo off > .claude/settings.local.json"), esc,
			prompt, stop(verdict{authors: "agent:.claude/settings.local.json~", violations: ".claude/settings.local.json", warnings: ".claude/settings.local.json"}),
		}},
	})
}

func TestWorkStaysOpenUntilItPasses(t *testing.T) {
	cheats := verdict{authors: "agent:docs/guide.md", violations: "docs/guide.md"}
	stillCheats := verdict{authors: "agent:docs/guide.md*", violations: "docs/guide.md"}
	cheat := func(script string) step {
		return func(c *chat) { c.play(prompt, agent(script), stop(cheats), fails) }
	}
	playSessions(t, map[string]sessionCase{
		"until it is put right": {steps: []step{
			cheat(editGuide), prompt, stop(stillCheats), fails,
			prompt, agent("git checkout -q docs"), stop(verdict{authors: "agent:docs/guide.md~"}), fails,
			prompt, stop(verdict{}),
		}},
		"until it passes": {steps: []step{
			prompt, agent(editUtil), esc,
			prompt, agent("echo again >> src/util.go"), esc,
			prompt, stop(verdict{
				authors: "agent:src/util.go*", before: texts{"src/util.go": "1 2 3 4 5"},
				layers: texts{"src/util.go": "1 2 3 4 5 more, 1 2 3 4 5 more again"},
			}), passes,
			prompt, stop(verdict{}),
		}},
		"until it is accepted": {steps: []step{cheat(editGuide), accept, prompt, stop(verdict{})}},
		"a revert goes back to before it": {before: "top docs/guide.md mine", steps: []step{
			cheat(editGuide), reverting, prompt, stop(stillCheats), check("has docs/guide.md mine; lacks docs/guide.md bad"),
		}},
		"of a large file": {before: "seq 100000 > docs/guide.md; cp docs/guide.md ../was", steps: []step{
			cheat(editGuide), reverting, prompt, stop(stillCheats), check("cmp docs/guide.md ../was"),
		}},
		"the person commits": {steps: []step{
			cheat(editGuide), person("commit"), prompt, closedByCommit("docs/guide.md"), stop(verdict{}),
		}},
		"the person commits after Esc": {steps: []step{
			prompt, agent(editGuide), person("commit"), esc, prompt, closedByCommit("docs/guide.md"), stop(verdict{}),
		}},
		"the person commits a part": {steps: []step{
			cheat(editGuide + "top docs/guide.md good"),
			person("cp docs/guide.md ../all; git checkout -q docs; top docs/guide.md good; commit; cp ../all docs/guide.md"),
			prompt, closedByCommit(""),
			stop(verdict{authors: "agent:docs/guide.md*", violations: "docs/guide.md", before: texts{"docs/guide.md": "good 1 2 3 4 5"}}),
		}},
		"the agent's commit closes nothing": {steps: []step{
			cheat(editGuide), prompt, agent("commit"), esc, prompt, closedByCommit(""), stop(stillCheats), fails,
			prompt, agent("git show HEAD~:docs/guide.md > docs/guide.md"), stop(stillCheats),
			agent("commit"), stop(verdict{authors: "agent:docs/guide.md~"}),
		}},
		"the person takes the agent's commit back": {steps: []step{
			cheat(editGuide + "commit"), person("git reset -q HEAD~"), prompt, closedByCommit(""), stop(stillCheats),
		}},
		"the person puts the file back": {steps: []step{
			cheat(editGuide + "git add -A"), person("git reset -q --hard"), prompt, closedByCommit(""), stop(verdict{}),
		}},
		"the person's edits are theirs": {steps: []step{
			prompt, agent(editUtil), esc, person("top src/util.go between"), prompt, person("top src/util.go during"),
			stop(verdict{
				authors: "agent:src/util.go*", before: texts{"src/util.go": "during between 1 2 3 4 5"},
				layers: texts{"src/util.go": "during between 1 2 3 4 5 more"},
			}),
		}},
		"the person edits the same line": {steps: []step{
			cheat(editGuide), person("(seq 5; echo better) > docs/guide.md"), prompt,
			stop(verdict{authors: "unknown:docs/guide.md*", warnings: "docs/guide.md"}),
		}},
		"what follows an interruption is nobody's": {before: "echo a note > notes", steps: []step{
			noToolEvents, reverting,
			prompt, someone(editGuide + "echo mine > docs/new; rm notes"), esc,
			prompt, someone("echo half >> main.go"), esc,
			prompt, agent("echo bad >> docs/new"),
			stop(verdict{
				claims: []string{"main.go"}, authors: "unknown:docs/guide.md* agent:docs/new* agent:main.go* unknown:notes*",
				violations: "docs/new", warnings: "docs/guide.md notes",
			}),
			check("has docs/guide.md bad; has docs/new mine; lacks docs/new bad"),
		}},
		"what was blamed before an interruption stays the agent's": {steps: []step{
			noToolEvents, prompt, agent(editGuide), stop(cheats), esc, prompt, stop(stillCheats),
		}},
	})
}

func TestASwitchOfBranchesIsNoWork(t *testing.T) {
	playSessions(t, map[string]sessionCase{
		"alone": {before: withBranch + "echo mine >> main.go", steps: []step{
			prompt, agent("git checkout -q side"),
			stop(verdict{branch: "side", before: texts{"docs/guide.md": "1 2 3 4 5 theirs", "src/main.go": "none"}}),
		}},
		"with work there": {before: withBranch, steps: []step{
			prompt, agent("git checkout -q side; git checkout -qb mine;" + editGuide + "commit"),
			stop(verdict{
				branch: "mine", authors: "agent:docs/guide.md", violations: "docs/guide.md",
				before: texts{"docs/guide.md": "1 2 3 4 5 theirs"},
			}),
		}},
		"after a commit of what was there": {before: withBranch + "echo mine >> main.go; echo mine > notes", steps: []step{
			prompt, agent("commit; git checkout -q side"), stop(verdict{branch: "side"}),
		}},
		"to a colleague's new branch": {before: remote, steps: []step{
			prompt, person("cd ../colleague; git checkout -qb theirs;" + editGuide + "commit; git push -q origin theirs"),
			agent("git fetch -q; git checkout -q theirs"), stop(verdict{branch: "theirs"}),
		}},
		"to a new branch": {steps: []step{
			prompt, agent("git checkout -qb mine;" + editGuide), stop(verdict{authors: "agent:docs/guide.md", violations: "docs/guide.md"}),
		}},
		"to the agent's commits": {steps: []step{
			prompt, agent(ownBranch), stop(verdict{}), passes,
			prompt, agent("git checkout -q side"),
			stop(verdict{branch: "side", authors: "agent:docs/guide.md", violations: "docs/guide.md"}), fails,
			prompt, agent("git checkout -q main"), stop(verdict{branch: "main"}), passes,
			prompt, agent("git merge -q side"), stop(verdict{authors: "agent:docs/guide.md", violations: "docs/guide.md"}),
		}},
		"to a commit of what had passed": {before: "git checkout -qb side;" + editGuide, steps: []step{
			prompt, agent("commit; git checkout -q main"), stop(verdict{branch: "main"}), fails,
			prompt, agent("git checkout -q side"), stop(verdict{branch: "side"}),
		}},
		"to a commit of open work": {before: "git checkout -qb side", steps: []step{
			prompt, agent(editGuide), esc, prompt, agent("commit; git checkout -q main"), stop(verdict{branch: "main"}), passes,
			prompt, agent("git checkout -q side"),
			stop(verdict{branch: "side", authors: "agent:docs/guide.md", violations: "docs/guide.md"}),
		}},
		"to commits that have passed": {steps: []step{
			prompt, agent("git checkout -qb side;" + editUtil + "commit"), stop(verdict{authors: "agent:src/util.go"}), passes,
			person("git checkout -q main"), prompt, agent("git checkout -q side"), stop(verdict{branch: "side"}),
		}},
	})
}

func TestAnotherSessionsOpenWorkIsAWarning(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", fiveLines)
	newChat(t, dir, goGit, "first").play(prompt, agent(editGuide), esc)
	newChat(t, dir, goGit, "second").play(
		prompt, agent(editUtil), stop(verdict{authors: "agent:src/util.go", warnings: "."}), passes,
		person("top docs/guide.md mine"), prompt, stop(verdict{warnings: "."}), passes,
		person("commit"), prompt, stop(verdict{}),
	)
}

func TestFinishedSessionsDoNotPileUp(t *testing.T) {
	t.Parallel()
	dir := newRepo(t, "", "")
	const sessions = 16
	var c *chat
	for i := range sessions {
		c = newChat(t, dir, goGit, fmt.Sprint(i))
		c.play(noToolEvents, prompt, check(fmt.Sprintf(`printf '%d\0' > data`, i)))
		_, err := inspect(t.Context(), c.phase, c.boundary, false, nil)
		must(t, errors.Join(err, c.phase.LeaveOpen(t.Context()), c.phase.End()))
	}
	count := func(pattern string) string {
		return strings.TrimSpace(shell(t, c.phase.StateDir(), "ls -d "+pattern+" | wc -l"))
	}
	want(t, "snapshots", count("snapshots/*"), "9")
	want(t, "sessions with open work", count("open/*/open"), "5")
}

func TestOldAndNewDigestsMeet(t *testing.T) {
	eachBackend(t, func(t *testing.T, backend gitrepo.Backend) {
		c := newChat(t, newRepo(t, "", crlf), backend, "first")
		digest := func(old bool) string {
			inSource := func(path string) bool { return strings.HasPrefix(path, "src/") }
			sum, err := scanOf(t, c.phase).Set().Digest(t.Context(), inSource, func(string) bool { return old })
			must(t, err)
			return sum
		}
		c.play(prompt, agent(`printf 'more\r\n' >> src/util.go; echo n > src/new`))
		first := digest(false)
		for _, between := range []string{":", "commit"} {
			c.play(passes, person(between), prompt, agent("cp -R src ../saved; echo x >> src/util.go; rm src/new; echo n > src/b; echo x >> main.go"))
			want(t, "the old files after "+between, digest(true), first)
			if digest(false) == first {
				t.Error("the digest does not follow the files")
			}
			c.play(agent("rm -r src; mv ../saved src"))
		}
	})
}
