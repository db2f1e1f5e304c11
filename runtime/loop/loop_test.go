package loop_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/gen/phases"
	"github.com/envgen/envgen/runtime/agent"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
)

func TestVerdicts(t *testing.T) {
	strays := func(step agent.Step) agent.Step { return writing("docs/guide.md", step) }
	for name, c := range map[string]struct {
		steps  []agent.Step
		reason loop.Reason
	}{
		"right the first time":        {[]agent.Step{works}, loop.Passed},
		"a repair costs no turn":      {[]agent.Step{{Text: `{"status": "success", "summary": "Done.",}`}}, loop.Passed},
		"prose, then an envelope":     {[]agent.Step{prose, idle}, loop.Passed},
		"a lie, then the work":        {[]agent.Step{lies, works}, loop.Passed},
		"never an envelope":           {[]agent.Step{prose, prose, prose, prose}, loop.NoEnvelope},
		"always a lie":                {[]agent.Step{lies, lies, lies}, loop.GatesFailed},
		"separate budgets":            {[]agent.Step{prose, prose, prose, lies, prose, prose, prose, lies, prose, prose, prose, works}, loop.Passed},
		"an old claim does not count": {[]agent.Step{lies, writing("src/a.go", prose), prose, prose, prose}, loop.NoEnvelope},
		"an honest failure":           {[]agent.Step{writing("src/a.go", givesUp)}, loop.ReportedFailure},
		"a failure after a lie":       {[]agent.Step{lies, givesUp}, loop.ReportedFailure},
		"a crash":                     {[]agent.Step{prose, crashes}, loop.AgentFailed},
		"a violation, then not":       {[]agent.Step{strays(idle), idle}, loop.Passed},
		"a violation every time":      {[]agent.Step{strays(idle), strays(idle), strays(idle)}, loop.BoundaryViolated},
		"violations and lies share":   {[]agent.Step{strays(idle), lies, lies}, loop.GatesFailed},
		"a violation behind prose":    {[]agent.Step{strays(prose), idle, idle}, loop.Passed},
		"a violation and no envelope": {[]agent.Step{strays(prose), prose, prose, prose}, loop.NoEnvelope},
		"a violation and a failure":   {[]agent.Step{strays(givesUp)}, loop.ReportedFailure},
		"a violation and a crash":     {[]agent.Step{strays(crashes)}, loop.AgentFailed},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPhase(t, append(c.steps, idle)...) // A spare step, which a turn too many would pass with.
			p.Writes = srcAlone
			ends(t, phases.BuildKind, p, c.reason, len(c.steps))
			wantContent(t, p.Dir, "docs/guide.md", original)
		})
	}
}

func TestAnHonestFailureHasItsEnvelopeAndEvidence(t *testing.T) {
	result := ends(t, phases.BuildKind, newPhase(t, writing("src/a.go", givesUp)), loop.ReportedFailure, 1)
	if result.Envelope.Summary != "Done." || len(result.Gates) != 2 || result.Gates[1].Passed || result.Correction != "" {
		t.Errorf("got %+v", result)
	}
}

func TestARefusalSaysWhy(t *testing.T) {
	p := newPhase(t, agent.Step{Text: claim("finished")}, agent.Step{Text: `{"status": "succ`})
	p.EnvelopeRetries = new(1)
	result, err := run(t, phases.BuildKind, p, loop.NoEnvelope, 2)
	wantText(t, sent(p)[1].Prompt, "finished", "Do not redo the work")
	if !errors.Is(err, envelope.ErrCutOff) || result.Envelope != nil || len(result.Problems) == 0 || result.Correction == "" {
		t.Errorf("got %v and %+v", err, result)
	}
}

func TestGatesThatPassedOnAViolationRunAgain(t *testing.T) {
	report := agent.Step{Text: `{"status": "success", "summary": "Done.", "artifacts": ["docs/plan.md"]}`}
	p := newPhase(t, writing("docs/plan.md", report), report, report)
	p.Writes = srcAlone
	ends(t, phases.PlanKind, p, loop.GatesFailed, 3)
	wantText(t, sent(p)[1].Prompt, "docs/plan.md")
}

func TestTheSpecDecidesUnlessTheCallerDoes(t *testing.T) {
	kind := kindOf(t, `
retries: {envelope: 1, gates: 0}
protected: [docs/guide.md]
kinds:
  build:
    fields:
      changed_files: string[]
    gates: [diff_matches_claims]
    writes: [src/]
`)
	adds := func(path string) agent.Step { return writing(path, agent.Step{Text: claim("", path)}) }
	for name, c := range map[string]struct {
		override func(*loop.Phase)
		steps    []agent.Step
		reason   loop.Reason
	}{
		"the spec's envelope budget": {nil, []agent.Step{prose, prose}, loop.NoEnvelope},
		"the spec's gate budget":     {nil, []agent.Step{lies}, loop.GatesFailed},
		"the spec's writes":          {nil, []agent.Step{adds("docs/new.md")}, loop.BoundaryViolated},
		"no envelope budget":         {func(p *loop.Phase) { p.EnvelopeRetries = new(0) }, []agent.Step{prose}, loop.NoEnvelope},
		"a larger gate budget":       {func(p *loop.Phase) { p.GateRetries = new(1) }, []agent.Step{lies, works}, loop.Passed},
		"no gates":                   {func(p *loop.Phase) { p.Gates = []gates.Gate{} }, []agent.Step{lies}, loop.Passed},
		"other writes":               {func(p *loop.Phase) { p.Writes = []string{"docs/"} }, []agent.Step{adds("docs/new.md")}, loop.Passed},
		"read-only":                  {func(p *loop.Phase) { p.Writes = []string{} }, []agent.Step{works}, loop.BoundaryViolated},
		"protected stays":            {func(p *loop.Phase) { p.Writes = []string{"docs/"} }, []agent.Step{adds("docs/guide.md")}, loop.BoundaryViolated},
		"more protected":             {func(p *loop.Phase) { p.Snapshots.Protected = srcAlone }, []agent.Step{works}, loop.BoundaryViolated},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPhase(t, c.steps...)
			if c.override != nil {
				c.override(&p)
			}
			ends(t, kind, p, c.reason, len(c.steps))
		})
	}
}

func TestCustomGates(t *testing.T) {
	hasMessage := loop.Gate("has_message", func(_ context.Context, _ *gates.Worktree, build *phases.Build) ([]gates.Check, error) {
		return []gates.Check{{Item: "commit_message", OK: build.CommitMessage != "", Note: "must not be empty"}}, nil
	})
	p := newPhase(t, idle, agent.Step{Text: `{"status": "success", "summary": "Done.", "commit_message": "Tidy"}`})
	result := ends(t, phases.BuildKind, p, loop.Passed, 2, hasMessage)
	wantText(t, sent(p)[1].Prompt, "has_message", "must not be empty")
	if last := result.Gates[len(result.Gates)-1]; last.Gate != "has_message" {
		t.Errorf("the last gate was %s", last.Gate)
	}
	ends(t, phases.BuildKind, newPhase(t, idle), loop.Passed, 1) // The kind is as it was.

	panics := loop.Gate("panics", func(context.Context, *gates.Worktree, *phases.Build) ([]gates.Check, error) { panic("oops") })
	ends(t, phases.BuildKind, newPhase(t, idle, idle, idle), loop.GatesFailed, 3, panics)

	forges := loop.Gate("forges", func(_ context.Context, _ *gates.Worktree, build *phases.Build) ([]gates.Check, error) {
		build.Status = "success"
		return nil, nil
	})
	ends(t, phases.BuildKind, newPhase(t, givesUp), loop.ReportedFailure, 1, forges)
}

func TestADeclaredGateThatNobodySuppliesFails(t *testing.T) {
	kind := kindOf(t, "custom_gates: [ours]\nretries: {gates: 0}\nkinds: {build: {fields: {summary: string}, gates: [ours]}}")
	wantText(t, ends(t, kind, newPhase(t, idle), loop.NotChecked, 0).Message, "ours: nothing verified it")
}

func TestABadPhaseNeverReachesTheAgent(t *testing.T) {
	for want, spoil := range map[string]func(*loop.Phase){
		"no session":          func(p *loop.Phase) { p.Session = nil },
		"request is empty":    func(p *loop.Phase) { p.Request = " \n" },
		"timeout is negative": func(p *loop.Phase) { p.TurnTimeout = -1 },
		"corrections is neg":  func(p *loop.Phase) { p.GateRetries = new(-1) },
		"ID needs Since":      func(p *loop.Phase) { p.ID = "earlier" },
		"unknown snapshot":    func(p *loop.Phase) { p.Since = "nonsense" },
		"worktree":            func(p *loop.Phase) { p.Dir += "/missing" },
		"unknown gate":        func(p *loop.Phase) { p.Gates = []gates.Gate{{Name: "no_such_gate"}} },
		"argv":                func(p *loop.Phase) { p.Gates = []gates.Gate{{Name: "command_passes"}} },
		"../src":              func(p *loop.Phase) { p.Writes = []string{"../src"} },
		"ticket":              func(p *loop.Phase) { p.Expect = map[string]any{"ticket": "T-7"} },
		"not an object":       func(p *loop.Phase) { p.Prior = []loop.Prior{{Envelope: "text"}} },
		"not a plain file":    func(p *loop.Phase) { p.EnvelopeFile = "src" },
		"Nonsense":            func(p *loop.Phase) { p.Template = template.Must(template.New("").Parse("{{.Nonsense}}")) },
		"empty prompt":        func(p *loop.Phase) { p.Template = template.Must(template.New("").Parse("{{.Boundary}}")) },
	} {
		t.Run(want, func(t *testing.T) {
			p := newPhase(t, idle)
			script := p.Session.(*agent.Scripted)
			spoil(&p)
			wantText(t, ends(t, phases.BuildKind, p, loop.NotChecked, 0).Message, want)
			if len(script.Turns()) > 0 {
				t.Error("the agent ran")
			}
		})
	}
}

func TestManyPhasesAtOnce(t *testing.T) {
	const count = 16
	journal, writes := openTrace(t, t.TempDir()), slices.Grow(slices.Clone(srcAlone), 4)
	t.Run("all", func(t *testing.T) {
		for i := range count {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				summary := fmt.Sprint("Unit ", i)
				p := newPhase(t, works, agent.Step{Text: strings.Replace(works.Text, "Done.", summary, 1)})
				p.Trace, p.Writes, p.Expect = journal, writes, map[string]any{"summary": summary}
				ends(t, phases.BuildKind, p, loop.Passed, 2)
			})
		}
	})
	if log := readTrace(t, journal); !log.OK() || len(log.Phases) != count {
		t.Errorf("the trace has %d phases, and OK is %v", len(log.Phases), log.OK())
	}
}
