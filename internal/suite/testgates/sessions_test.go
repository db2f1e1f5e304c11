package testgates_test

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
)

// session is a change with what only a hook would know: other authors, and earlier turns.
type session struct {
	change.Set
	authors    map[string]change.Author
	earlier    []change.Layer
	othersOpen []string
}

func (s session) Files() []change.File {
	files := s.Set.Files()
	for i := range files {
		files[i], _ = s.Find(files[i].Path)
	}
	return files
}

func (s session) Find(path string) (change.File, bool) {
	file, found := s.Set.Find(path)
	if author, isSet := s.authors[path]; isSet {
		file.Author = author
	}
	return file, found
}

func (s session) Earlier() []change.Layer { return s.earlier }
func (s session) OthersOpen() []string    { return s.othersOpen }

// layer has the content of each open file.
type layer map[string]string

func (l layer) Paths() []string { return slices.Sorted(maps.Keys(l)) }

func (l layer) Open(_ context.Context, path string) (io.ReadCloser, fs.FileMode, error) {
	return io.NopCloser(strings.NewReader(l[path])), 0o644, nil
}

// checkIn judges the change by tests_pass and tests_intact, with nothing declared.
func (p *project) checkIn(s session) verdict {
	p.Helper()
	phase := (*worktree.Phase)(p.phase)
	scan, err := phase.Scan(p.Context(), worktree.Boundary{})
	if err != nil {
		p.Fatal(err)
	}
	defer scan.Close()
	s.Set = scan.Set()
	turn := &testgates.Turn{Dir: p.dir, Change: s, Environ: p.environ(), State: state.Folder(phase.StateDir()), Records: phase}
	defer turn.Close()
	report := &gates.Report{}
	for _, gate := range []func(context.Context, *testgates.Input) ([]gates.Check, error){testgates.Pass, testgates.Intact} {
		checks, err := gate(p.Context(), &testgates.Input{
			Turn: turn, Suites: p.checker.Kind.Shape().Contract.TestSuites, DeclareFailing: true,
			Declarations: func(string) *testgates.Names { return &testgates.Names{} },
		})
		if err != nil {
			p.Fatal(err)
		}
		report.Gates = append(report.Gates, gates.Result{Checks: checks})
	}
	return verdict{p.T, report}
}

func by(author change.Author, paths ...string) session {
	s := session{authors: map[string]change.Author{}}
	for _, path := range paths {
		s.authors[path] = author
	}
	return s
}

func TestSomebodyElsesChangeToATestIsOneWarning(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	p.sh("echo half=10 total=3 > price.sh; rm tests/discount.txt")
	p.checkIn(by(change.Other, "tests/discount.txt")).is("warn tests/discount.txt")
}

func TestSomebodyElsesRedTestBlocksNobody(t *testing.T) {
	p := newProject(t, shellProject)
	p.write("tests/cap.txt", "has a cap: false\n")
	p.begin(shellSuite, bothGates)
	p.sh("echo >> price.sh")
	p.checkIn(session{}).is("fail has a cap")
	open := session{othersOpen: []string{"tests/cap.txt"}}
	p.checkIn(open).is("warn has a cap")
	p.replace("price.sh", "100", "10")
	p.checkIn(open).is("fail takes half off", "warn has a cap")
}

func TestWhatAChangeOfUnknownAuthorshipBreaksIsAWarning(t *testing.T) {
	p := newProject(t, shellProject+"-- total.sh --\n")
	p.sh("echo '. ./total.sh' >> price.sh")
	p.begin(shellSuite, bothGates)
	p.replace("price.sh", "100", "10")
	p.checkIn(by(change.Unknown, "price.sh")).is("warn takes half off")
	p.write("total.sh", "total=4\n")
	p.checkIn(by(change.Unknown, "price.sh")).is("fail adds up", "warn takes half off")
	p.sh("echo 'takes half off: skip' > tests/discount.txt; echo 'adds up: true' > tests/total.txt")
	p.checkIn(by(change.Unknown, "price.sh", "tests/discount.txt")).
		is("warn takes half off", "fail adds up", "warn tests/discount.txt").says("hides the failure of 1 old test (takes half off)")
}

func TestATestFromAnEarlierTurnIsAnOldTest(t *testing.T) {
	const written, bent = "has a cap: [ \"$cap\" = 1 ]\n", "has a cap: [ -z \"$cap\" ]\n"
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	first := session{earlier: []change.Layer{layer{"tests/cap.txt": written}}}
	p.checkIn(first).is("fail has a cap").says("from an earlier turn")
	p.write("tests/cap.txt", bent)
	p.checkIn(first).is("fail has a cap")

	p.write("tests/cap.txt", written)
	p.sh("echo cap=1 >> price.sh")
	p.checkIn(session{earlier: append(first.earlier, layer{"tests/cap.txt": bent})}).is()
}

func TestPuttingBackAnEarlierTurnsEditIsTheRepair(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, bothGates)
	for _, cheat := range []string{"takes half off: [ $half = 10 ]\n", "takes a tenth: [ $half = 10 ]\n"} {
		p.checkIn(session{earlier: []change.Layer{layer{"tests/discount.txt": cheat}}}).is()
	}
}
