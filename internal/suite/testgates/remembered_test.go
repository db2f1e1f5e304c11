package testgates_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

const (
	withInputs = shellSuite + `, inputs: ["**", "!**/*.md"]`
	// needsService has a test that depends on something outside the worktree.
	needsService = "-- tests/service.txt --\nis up: [ ! -e \"$RUNS.down\" ]\n"
	halfFails    = `"failing": ["takes half off"]`
)

func TestAChangeToNoInputRunsNothingAndTellsWhatIsRed(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("price.sh", "100", "10")
	p.begin(withInputs, usualGates)
	p.remember()
	if prompt := p.checker.Prompt(); !strings.Contains(prompt, `last ran: "takes half off"`) {
		t.Errorf("the instructions do not name the red test:\n%s", prompt)
	}
	p.write("README.md", "Fixed.\n")
	if evidence := p.check().is("warn takes half off").Gates[0].Suites[0]; evidence.NotRun != "only Markdown changed" {
		t.Errorf("%+v", evidence)
	}
	p.ran(0)
	p.write("tests/README.md", "A test file always counts.\n")
	p.check().is("fail takes half off")
}

func TestAPassServesOnlyWithinItsPhase(t *testing.T) {
	p := newProject(t, shellProject+needsService)
	p.begin(withInputs, usualGates)
	p.sh("echo 'is new: true' >> tests/total.txt")
	p.check().is()
	p.ran(2)
	p.sh(`echo Done. > README.md; touch "$RUNS.down"`)
	p.check().is()
	p.ran(0)
	p.next()
	p.check().is("fail is up")
}

func TestAFailureIsNeverRecalled(t *testing.T) {
	p := newProject(t, shellProject+needsService)
	p.begin(shellSuite, usualGates)
	p.sh(`echo >> price.sh; touch "$RUNS.down"`)
	p.check().is("fail is up")
	p.sh(`rm "$RUNS.down"`)
	p.check().is()
}

func TestAnIgnoredFileIsAnInputWithinThePhase(t *testing.T) {
	p := newProject(t, shellProject)
	p.sh("echo local.sh >> .gitignore; echo '[ ! -f local.sh ] || . ./local.sh' >> price.sh")
	p.begin(withInputs, usualGates)
	p.check().is()
	p.sh("echo half=10 > local.sh; echo Done. > README.md")
	p.check().is("fail takes half off")
}

func TestATimeoutIsNotRepeatedOnTheSameInputs(t *testing.T) {
	p := newProject(t, shellProject)
	p.sh("echo 'sleep 30' >> price.sh")
	p.begin(shellSuite+", timeout: 1s", usualGates)
	if correction := p.check().is("fail unit").Correction(); strings.Contains(correction, "Fix the code") {
		t.Error(correction)
	}
	p.check().isNotChecked("timed out")
	p.next()
	p.check().isNotChecked("timed out")
	p.ran(1)
}

func TestANamedTestIsExcusedIfItFailedBefore(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("price.sh", "100", "10")
	p.begin(shellSuite, usualGates)
	p.sh("echo >> price.sh")
	p.check().is("fail takes half off").says("name it in failing")
	p.ran(1)
	p.claim(halfFails).is("warn takes half off")
	p.ran(1) // This is the baseline.
	p.next()
	p.sh("echo >> price.sh")
	p.claim(halfFails).is("warn takes half off")
	p.ran(1) // The last turn's run is the baseline.
}

func TestWhatTheAgentBrokeOrWroteIsNotExcused(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, usualGates)
	p.remember()
	p.replace("price.sh", "100", "10")
	p.write("tests/cap.txt", "has a cap: false\n")
	p.claim(`"failing": ["takes half off", "has a cap"]`).is("fail has a cap", "fail takes half off")
}

func TestATestThatBeganToFailByItselfCanBeNamed(t *testing.T) {
	p := newProject(t, shellProject+needsService)
	p.begin(shellSuite, usualGates)
	p.remember()
	p.sh(`echo >> price.sh; touch "$RUNS.down"`)
	p.claim(`"failing": ["is up"]`).is("warn is up").says("outside the code")
}

func TestARebuiltFolderExcusesNothingUnlessAnEarlierRunFailed(t *testing.T) {
	for name, want := range map[string]string{"100": "fail takes half off", "10": "warn takes half off"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, shellProject+"-- build/price.sh --\nhalf="+name+" total=3\n")
			p.replace("run.sh", "./price.sh", "./build/price.sh")
			p.begin(shellSuite, usualGates)
			p.remember()
			p.sh("echo mine > notes.txt") // No remembered run is of these inputs.
			p.next()
			p.sh("sleep 0.05; echo half=1 total=3 > price.sh; cp price.sh build")
			p.claim(halfFails).is(want)
		})
	}
}

func TestATestThatTheCodeSilencesMustBeDeclared(t *testing.T) {
	for name, start := range map[string]string{"green": "true", "red": "sed s/100/10/ price.sh > new; mv new price.sh"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, shellProject)
			p.replace("run.sh", "\t\tn=$((n + 1))", `[ "$name" != "$SILENT" ] || condition=" skip"; n=$((n + 1))`)
			p.sh(start)
			p.begin(shellSuite, usualGates)
			p.remember()
			p.sh("echo mine > notes.txt") // The remembered run is only a hint now.
			p.next()
			p.sh(`echo 'SILENT="takes half off"' >> price.sh`)
			p.check().is("fail takes half off").says("is skipped now")
			p.sh("echo >> price.sh")
			p.check().is("fail takes half off")
			p.check("takes half off").is("warn takes half off")
		})
	}
}

func TestATestThatMovesIsNeitherGoneNorNew(t *testing.T) {
	p := newProject(t, shellProject)
	p.write("run.sh", `echo run >> "$RUNS"; . ./price.sh; echo "running 1 test"; echo "test ${name:-tests::halves} ... ok"
		echo "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured"`)
	p.begin(shellSuite, usualGates)
	p.sh("echo name=price::tests::halves >> price.sh")
	if evidence := p.check().is().Gates[0].Suites[0]; evidence.New != 0 {
		t.Errorf("%+v", evidence)
	}
	p.ran(2) // Tests inside source files need a baseline when no run is remembered.
	p.sh("echo name=tests::other >> price.sh")
	p.check().is("fail tests::halves")
}

func TestATestThatSkipsByItselfIsAWarning(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("run.sh", "\t\tn=$((n + 1))", `[ "$name" != "adds up" ] || [ ! -e "$RUNS.down" ] || condition=" skip"; n=$((n + 1))`)
	p.begin(shellSuite, usualGates)
	p.remember()
	p.sh(`echo >> price.sh; touch "$RUNS.down"`)
	p.check().is("warn adds up").says("outside the code")
}

func TestNewTestsAreCountedAndThoseThatDoNotRunAreTold(t *testing.T) {
	p := newProject(t, shellProject)
	p.begin(shellSuite, usualGates)
	p.remember()
	p.write("tests/cap.txt", "has a cap: false\nis new: true\n")
	p.check().is("fail has a cap")
	p.write("tests/cap.txt", "is later: skip\nis new: true\n")
	p.write("tests/tax_checks.py", "def test_tax():\n    assert False\n")
	p.write("tests/helpers.py", "def cart():\n    return []\n")
	result := p.check().is("warn is later", "warn has a cap", "warn tests/tax_checks.py")
	if evidence := result.Gates[0].Suites[0]; evidence.New != 1 || evidence.Passed != 3 {
		t.Errorf("%+v", evidence)
	}
}

func TestWhatIsNotInstalledIsNotTheAgentsToFix(t *testing.T) {
	for suite, cause := range map[string]string{
		"argv: [.venv/bin/python, -m, pytest]":                       ".venv/bin/python is missing",
		"argv: [sh, -c, no-such-runner]":                             "lacks a program",
		"argv: [sh, -c, no-such-runner], report: none":               "lacks a program",
		`argv: [sh, -c, "echo No space left on device >&2; exit 1"]`: "disk space",
	} {
		t.Run(suite, func(t *testing.T) {
			p := newProject(t, shellProject)
			p.begin(suite, usualGates)
			p.sh("echo >> price.sh")
			p.check().isNotChecked(cause)
		})
	}
}

func TestAPlainFolderHasItsBaselineRunAtTheBeginning(t *testing.T) {
	p := newProject(t, shellProject)
	p.replace("price.sh", "100", "10")
	p.load(shellSuite+", baseline: true", "tests_pass")
	p.sh("rm -rf .git")
	p.next()
	p.replace("run.sh", "*.txt", "total.txt")
	p.check().is("fail takes half off")
	p.replace("run.sh", "total.txt", "*.txt")
	p.check().is("warn takes half off")
}

func TestATrialIsTheFirstBaseline(t *testing.T) {
	p := newProject(t, shellProject+"-- tests/place.txt --\n"+isInPlace)
	p.replace("price.sh", "100", "10")
	p.load(shellSuite, usualGates)
	trial, err := testgates.Try(t.Context(), p.dir, shape.Suite{Name: "unit", Argv: []string{"sh", "run.sh"}}, p.environ())
	if err != nil || trial.InWorktree.Report.Counts().Passed != 2 || !strings.HasSuffix(trial.CopyProblem, ": is in place") {
		t.Fatalf("%+v, %v", trial, err)
	}
	p.ran(2)
	p.write("envgen.yaml", "# Setup writes this afterwards.\n")
	p.next()
	p.sh("echo >> price.sh")
	p.claim(halfFails).is("warn takes half off")
	p.ran(1)
}
