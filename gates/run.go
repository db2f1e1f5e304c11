package gates

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/internal/worktree"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Run runs every gate on a valid envelope, then enforces the boundary. It does not look at
// self_report; Kind.ClaimsSuccess does.
//
// An error means that the checking could not be finished. The report then has what was found until
// then and does not pass, and the boundary may not have been enforced.
func (c *Checker[T]) Run(ctx context.Context, phase *Phase, value *T) (*Report, error) {
	document, err := c.Kind.Document(value)
	if err != nil {
		return unfinished(), err
	}
	return c.scanAndRun(ctx, phase, value, document)
}

// RunReading is Run on the result of Kind.Read, whose custom fields the built-in gates can read too.
func (c *Checker[T]) RunReading(ctx context.Context, phase *Phase, reading *envelope.Reading[T]) (*Report, error) {
	return c.scanAndRun(ctx, phase, reading.Value, reading.Document())
}

// RunOptions adjust RunOn.
type RunOptions struct {
	// WithoutCommands leaves out the gates that run a program or a test suite. The report has no
	// result for them.
	WithoutCommands bool
}

// RunOn is for package loop, which has scanned the worktree already. It is RunReading on that scan.
func (c *Checker[T]) RunOn(
	ctx context.Context, scan *worktree.Scan, reading *envelope.Reading[T], options RunOptions,
) (*Report, error) {
	return c.run(ctx, scan, reading.Value, reading.Document(), options)
}

func (c *Checker[T]) scanAndRun(ctx context.Context, phase *Phase, value *T, document *envelope.Document) (*Report, error) {
	scan, err := (*worktree.Phase)(phase).Scan(ctx, c.Boundary)
	if err != nil {
		return unfinished(), err
	}
	defer scan.Close()
	if secret.From(ctx) == nil {
		mask := secret.Default(phase.tree().Dir())
		mask.AddEnviron(c.Env)
		mask.AddFiles(scan.EnvFiles()...)
		ctx = secret.With(ctx, mask)
	}
	return c.run(ctx, scan, value, document, RunOptions{})
}

func (c *Checker[T]) run(
	ctx context.Context, scan *worktree.Scan, value *T, document *envelope.Document, options RunOptions,
) (*Report, error) {
	ctx = withMask(ctx, scan.Phase().Dir())
	report := unfinished()
	report.mask = secret.From(ctx)
	tree, err := c.openWorktree(scan.Phase())
	if err != nil {
		return report, err
	}
	defer tree.Root.Close()
	tree.document = document
	scan.Claim(c.claimedChanges(tree))

	// Each when is settled first, since a user's own gate could change the value that it is handed.
	var planned []plannedGate
	for _, config := range tree.configs {
		if !options.WithoutCommands || config.Definition.Commands == nil {
			planned = append(planned, plannedGate{config, config.Applies(document)})
		}
	}
	mayWrite := slices.ContainsFunc(planned, plannedGate.mayWrite)
	found, err := scan.Inspect(ctx, mayWrite, func(set change.Set) {
		tree.change = set
		defer tree.endGates()
		for _, gate := range planned {
			if ctx.Err() == nil {
				c.runGate(ctx, report, tree, gate, value)
			}
		}
	})
	for i, gate := range planned[:len(report.Gates)] {
		undone := builtIns[gate.Definition].undone
		if undone != nil && gate.applies && len(found.Undone) > 0 {
			tree.config = gate.Config
			report.overrule(i, gate.Config, undone(tree, found.Undone))
		}
	}
	report.inspection = found
	report.Boundary = append(report.Boundary, found.Violations...)
	report.Warnings = append(report.Warnings, found.Warnings...)
	if err == nil && len(report.Gates) < len(planned) {
		err = ctx.Err()
	}
	report.unfinished = err != nil
	return report, err
}

// plannedGate is a gate of this turn. It applies unless its option when rules the envelope out.
type plannedGate struct {
	gatespec.Config
	applies bool
}

func (g plannedGate) mayWrite() bool {
	return g.applies && (g.Definition == gatespec.Custom || g.Definition.Commands != nil)
}

// claimedChanges returns the paths that the envelope says the agent changed.
func (c *Checker[T]) claimedChanges(tree *Worktree) []string {
	var fields []shape.Path
	for _, config := range tree.configs {
		if config.Definition == gatespec.DiffMatchesClaims {
			fields = append(fields, config.Field())
		}
	}
	if fields == nil {
		fields = []shape.Path{{{Key: "changed_files"}}}
	}
	var paths []string
	for _, field := range fields {
		paths = append(paths, tree.paths().Entries(stringsAt(tree.document, field))...)
	}
	return paths
}

// withMask gives the default mask to a context that has none.
func withMask(ctx context.Context, dir string) context.Context {
	if secret.From(ctx) != nil {
		return ctx
	}
	return secret.With(ctx, secret.Default(dir))
}

func (c *Checker[T]) environ() []string {
	if c.Env != nil {
		return environ.Clean(c.Env)
	}
	return environ.Clean(os.Environ())
}

// openWorktree returns what the gates look at. The caller closes its Root.
func (c *Checker[T]) openWorktree(phase *worktree.Phase) (*Worktree, error) {
	root, err := os.OpenRoot(phase.Dir())
	if err != nil {
		return nil, err
	}
	shared := turn{phase: phase, configs: c.configs(), environ: c.environ()}
	return &Worktree{Dir: phase.Dir(), Root: root, turn: shared}, nil
}

func (c *Checker[T]) runGate(ctx context.Context, report *Report, tree *Worktree, gate plannedGate, value *T) {
	tree.config = gate.Config
	tree.suites = nil
	tree.advice = gate.Definition.Advice
	if !gate.applies {
		note := "not run, since " + gate.Gate.When.String() + " does not hold"
		report.add(tree, []Check{evidence.Pass(gate.Label(), note)}, nil)
		return
	}
	if c.OnGate != nil {
		c.OnGate(gate.Label())
	}
	checks, err := c.checksOf(ctx, tree, value)
	report.add(tree, checks, err)
}

func (c *Checker[T]) checksOf(ctx context.Context, tree *Worktree, value *T) (checks []Check, err error) {
	config := tree.config
	defer func() {
		if cause := recover(); cause != nil {
			checks = []Check{evidence.Fail(config.Label(), fmt.Sprintf("the gate panicked: %v", cause))}
			err = nil
		}
	}()
	if err := c.obstacle(config, tree.change != nil); err != nil {
		return nil, err
	}
	if config.Definition != gatespec.Custom {
		return builtIns[config.Definition].run(ctx, tree, tree.document)
	}
	// A user's gate gets a copy, so that it cannot point the later gates at another folder.
	own := *tree
	return c.Custom[config.Gate.Name](ctx, &own, value)
}
