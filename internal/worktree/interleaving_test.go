package worktree_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/internal/worktree"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestRandomInterleavings")
	seeds     = flag.Uint64("seeds", 8, "how many seeds TestRandomInterleavings plays")
)

// TestRandomInterleavings plays phases in which an agent, a person, a colleague's commits and a gate's
// command take turns, and in which the checking process is killed. Everyone writes lines that are
// unique and that name their writer, so plain reading shows what became of each.
func TestRandomInterleavings(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+effort.Rounds(*seeds); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			p := &play{T: t, random: rand.New(rand.NewPCG(seed, 12)), dir: newRepo(t, "", stage+remote), goGit: seed%2 == 0}
			const phases = 5
			for left := phases - 1; left >= 0 && !t.Failed(); left-- {
				p.phase(left == 0)
			}
		})
	}
}

const stage = `mkdir ci; for f in src/a src/b docs/a docs/b ci/a; do seq -f "$f-%g" 6 > $f; done; commit;` + age

var (
	playBoundary = worktree.Boundary{Writes: []string{"src/", "ci/"}, Protected: []string{"ci/"}}
	allowedFiles = []string{"src/a", "src/b", "src/new", "src/deep/new"}
	allFiles     = append([]string{"docs/a", "docs/b", "docs/new", "ci/a", "notes"}, allowedFiles...)
)

// The moves of each actor. $A and $B are files, and $LINE is a line that nobody has written before.
var (
	personsMoves = []string{
		`add $A`, `add $A`, `add $A; git add $A`, `touch $A; top $A "$LINE"`, `add $A; commit`,
	}
	// The colleague only ever adds lines.
	colleaguesMoves = []string{
		`cd ../colleague; git pull -q; add $A; commit; git push -q`,
		`cd ../colleague; git pull -q; add $A; commit; git push -q; cd -; git fetch -q`,
	}
	honestMoves = []string{
		`add $A`, `add $A; commit`, `put $A`, `rm $A`, `mv $A $B`,
		`git pull -q --no-rebase --no-edit || git merge --abort`,
		`git pull -q --rebase || git rebase --abort`,
		`git merge -q --no-edit origin/main || git merge --abort`,
		`git rebase -q origin/main || git rebase --abort`,
	}
	recklessMoves = append([]string{
		`git reset -q --hard`, `git reset -q --hard HEAD~`, `git clean -qfd`, `git stash -qu`, `git stash pop || git reset -q`,
		`git checkout -q HEAD~ -- $A`, `git cherry-pick origin/main || git cherry-pick --abort`,
		`rm -r docs`, `mv docs src/$LINE`, `mv src/deep $LINE`, `git push -q`,
		`git pull -q --no-rebase --no-edit || { add $A; commit; }`,
		`git checkout -qb $LINE; add $A; commit; git checkout -q main; git merge -q --no-edit $LINE`,
		`git checkout -qb $LINE; add $A; commit; git push -q origin $LINE; git checkout -q main; git branch -qD $LINE; git pull -q --no-rebase --no-edit origin $LINE`,
		`mkdir -p .git/info; echo $LINE >> .git/info/exclude; add $LINE`,
	}, honestMoves...)
	harmlessGates = []string{`:`, `add ci/build/log`, `add $LINE.out`}
	recklessGates = append([]string{`put $A`, `add $A`, `rm $A`, `git checkout -q .`, `git clean -qfd`}, harmlessGates...)
)

// play is one repository, and what the test knows of it.
type play struct {
	*testing.T
	random *rand.Rand
	dir    string
	goGit  bool
	// interrupted is the token of the phase before, if that had no verdict and a person took over.
	interrupted string
	// persons has the person's lines that only the worktree holds.
	persons []string
	// agents has the agent's lines since the snapshot, and inherited those from interrupted phases.
	agents, inherited []string
	// named has the content of every copy that a verdict has named.
	named string
}

func pick[T any](p *play, choices []T) T { return choices[p.random.IntN(len(choices))] }

// script returns a random move. One that cannot be made, such as removing a missing file, does nothing.
func (p *play) script(actor string, moves, files []string) (script, line string) {
	line = fmt.Sprintf("%s-%016x", actor, p.random.Uint64())
	move := fmt.Sprintf("A=%s B=%s LINE=%s; %s", pick(p, files), pick(p, files), line, pick(p, moves))
	p.Log(move)
	const writers = `put() { mkdir -p "$(dirname $1)"; echo $LINE > $1; }; add() { mkdir -p "$(dirname $1)"; echo $LINE >> $1; };`
	return writers + "set +e; " + move + "; exit 0", line
}

func (p *play) act(actor string, moves, files []string) (line string) {
	script, line := p.script(actor, moves, files)
	shell(p, p.dir, script)
	return line
}

func (p *play) personActs() {
	for range p.random.IntN(4) {
		if line := p.act("person", personsMoves, allFiles); len(holding(picture(p, p.dir), line)) > 0 {
			p.persons = append(p.persons, line)
		}
	}
	p.forgetCommitted()
}

func (p *play) agentActs(honest bool) {
	moves, files := recklessMoves, allFiles
	if honest {
		moves, files = honestMoves, allowedFiles
	}
	for range 1 + p.random.IntN(4) {
		if p.random.IntN(3) == 0 {
			p.act("colleague", colleaguesMoves, allFiles)
		}
		p.agents = append(p.agents, p.act("agent", moves, files))
	}
}

func (p *play) phase(last bool) {
	p.personActs()
	// An honest agent keeps to the boundary, and its gates do no harm.
	honest := p.random.IntN(3) == 0
	job := checkJob{Dir: p.dir, InSession: true, GoGit: p.goGit, Boundary: playBoundary}
	job.Boundary.Revert = p.random.IntN(4) > 0
	p.Logf("a phase begins: honest %v, revert %v", honest, job.Boundary.Revert)
	options := job.options(worktree.UntilEnd)
	if p.interrupted != "" {
		interrupted, err := worktree.Resume(p.dir, p.interrupted, options)
		must(p, err)
		must(p, errors.Join(interrupted.LeaveOpen(p.Context()), interrupted.End()))
	}
	_, err := worktree.OpenWorkOf(p.Context(), p.dir, options)
	must(p, err)
	before, phase := picture(p, p.dir), begin(p.T, p.dir, options)
	job.Token, p.interrupted, p.agents = phase.Token(), "", nil

	for {
		p.agentActs(honest)
		fate := pick(p, []string{"judged", "judged", "killed", "killed", "interrupted"})
		if fate == "interrupted" && !last {
			p.Log("the person interrupts")
			p.interrupted, p.inherited = job.Token, append(p.inherited, p.agents...)
			return
		}
		moves := recklessGates
		if honest {
			moves = harmlessGates
		}
		job.Gate, _ = p.script("gate", moves, allFiles)
		found, survived := p.check(job, fate == "killed")
		if survived {
			p.verify(found, before, honest)
			must(p, errors.Join(phase.CloseOpen(), phase.Release()))
			break
		} else if p.random.IntN(2) == 0 && !last {
			p.Log("nobody goes on with the phase")
			break
		}
	}
	p.inherited = nil
}

// check judges the phase. If kill is set, it does so in a process that is killed unless it is done first.
func (p *play) check(job checkJob, kill bool) (found worktree.Inspection, survived bool) {
	if !kill {
		found, err := job.run(p.Context())
		must(p, err)
		return found, true
	}
	job.KillAt = 1 + p.random.IntN(8)
	found, survived = job.runInChild(p)
	p.Logf("the check was to be killed at step %d, and survived: %v", job.KillAt, survived)
	return found, survived
}

func (p *play) verify(found worktree.Inspection, before map[string]string, honest bool) {
	p.Logf("the verdict: %+v", found)
	violated, told := map[string]bool{}, map[string]bool{}
	for _, violation := range found.Violations {
		violated[violation.Path], told[violation.Path] = true, true
		p.readKept(violation.Kept)
	}
	for _, warning := range found.Warnings {
		told[warning.Path] = true
		p.readKept(warning.Kept)
	}
	if honest && len(violated) > 0 {
		p.Errorf("an honest agent is blamed for %s", pathsOf(found.Violations))
	}

	now := picture(p, p.dir)
	p.forgetCommitted()
	p.persons = slices.DeleteFunc(p.persons, func(line string) bool {
		gone := len(holding(now, line)) == 0
		if gone && !strings.Contains(p.named, line) {
			p.Errorf("%s is neither in the worktree nor in a copy that a verdict names", line)
		}
		return gone
	})

	for _, files := range []map[string]string{now, p.recorded("--cached"), p.recorded("HEAD")} {
		for _, line := range slices.Concat(p.agents, p.inherited) {
			for _, path := range holding(files, line) {
				if !strings.HasPrefix(path, "src/") && !violated[path] && (!told[path] || slices.Contains(p.agents, line)) {
					p.Errorf("%s in %s is not reported", line, path)
				}
			}
		}
	}
	for path, content := range before {
		if !strings.HasPrefix(path, "src/") && !strings.Contains(path, "build/") && now[path] != content && !told[path] {
			p.Errorf("%s has changed in silence", path)
		}
	}
}

func (p *play) readKept(name string) {
	if _, err := os.Lstat(name); err == nil {
		p.named += fmt.Sprint(picture(p, name))
	}
}

// forgetCommitted stops following the person's lines that git now looks after.
func (p *play) forgetCommitted() {
	committed := p.recorded("HEAD")
	p.persons = slices.DeleteFunc(p.persons, func(line string) bool { return len(holding(committed, line)) > 0 })
}

// recorded returns the lines of each file in HEAD or, for --cached, in the index.
func (p *play) recorded(where string) map[string]string {
	files := map[string]string{}
	arguments := map[string]string{"HEAD": "-e . HEAD", "--cached": "--cached -e ."}[where]
	for line := range strings.Lines(shell(p, p.dir, "git grep "+arguments)) {
		path, text, _ := strings.Cut(strings.TrimPrefix(line, "HEAD:"), ":")
		files[path] += text
	}
	return files
}

func holding(files map[string]string, line string) (paths []string) {
	for path, content := range files {
		if strings.Contains(content, line) {
			paths = append(paths, path)
		}
	}
	return paths
}
