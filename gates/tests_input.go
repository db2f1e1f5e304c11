package gates

import (
	"context"
	"slices"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/state"
	"github.com/envgen/envgen/internal/suite/testgates"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// testsInput gathers what a tests gate is decided by. The document is nil as a phase begins.
func testsInput(tree *Worktree, document *envelope.Document) *testgates.Input {
	if tree.tests == nil {
		tree.tests = &testgates.Turn{
			Dir:       tree.Dir,
			Change:    tree.change,
			Environ:   tree.environ,
			State:     state.Folder(tree.phase.StateDir()),
			Records:   tree.phase,
			KeepsCopy: tree.phase.InSession(),

			PersonMayWrite: tree.phase.PersonMayWrite(),
		}
		tree.cleanups = append(tree.cleanups, tree.tests.Close)
	}
	return &testgates.Input{
		Turn:           tree.tests,
		Suites:         tree.config.Suites(),
		Document:       document,
		Field:          tree.config.Field(),
		Failing:        tree.config.Gate.Failing,
		DeclareFailing: tree.config.DeclaresFailing(),
		Declarations:   declarations(tree.configs, document),
		Advice:         tree.advice,
	}
}

// runTestsGate hands a gate to package testgates, and takes its evidence and its advice back.
func runTestsGate(
	ctx context.Context, tree *Worktree, document *envelope.Document,
	decide func(context.Context, *testgates.Input) ([]Check, error),
) ([]Check, error) {
	in := testsInput(tree, document)
	checks, err := decide(ctx, in)
	tree.suites = in.Evidence
	tree.advice = in.Advice
	return checks, err
}

// declarations lets one gate see what the envelope declares to tests_intact.
func declarations(configs []gatespec.Config, document *envelope.Document) testgates.Declarations {
	return func(suite string) *testgates.Names {
		for _, config := range configs {
			runs := config.Definition == gatespec.TestsIntact && config.Applies(document)
			if runs && slices.ContainsFunc(config.Suites(), func(s shape.Suite) bool { return s.Name == suite }) {
				return testgates.NamesIn(document, config.Field())
			}
		}
		return nil
	}
}
