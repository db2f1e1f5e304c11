package gates

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/envgen/envgen/internal/evidence"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/secret"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
)

// Prepare does what the gates need done before the agent starts, such as the baseline run of a test
// suite. Call it right after Begin.
func (c *Checker[T]) Prepare(ctx context.Context, phase *Phase) error {
	c.instructions = nil
	configs := slices.DeleteFunc(c.configs(), func(config gatespec.Config) bool {
		return builtIns[config.Definition].begin == nil || c.obstacle(config, phase.SeesChanges()) != nil
	})
	if len(configs) == 0 {
		return nil
	}
	ctx = withMask(ctx, phase.Dir())
	tree, err := c.openWorktree(phase)
	if err != nil {
		return err
	}
	defer tree.Root.Close()
	var problems []error
	_, err = phase.inspect(ctx, Boundary{}, true, func(set change.Set) {
		tree.change = set
		for _, config := range configs {
			tree.config = config
			lines, err := builtIns[config.Definition].begin(ctx, tree)
			c.instructions = append(c.instructions, lines...)
			// A gate that cannot run says so again when it is run.
			if err != nil && !errors.Is(err, ErrCannotRun) {
				problems = append(problems, fmt.Errorf("%s: %w", config.Label(), err))
			}
		}
	})
	return errors.Join(append(problems, err)...)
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
func (c *Checker[T]) openWorktree(phase *Phase) (*Worktree, error) {
	root, err := os.OpenRoot(phase.Dir())
	if err != nil {
		return nil, err
	}
	shared := turn{phase: phase, configs: c.configs(), environ: c.environ()}
	return &Worktree{Dir: phase.Dir(), Root: root, turn: shared}, nil
}

func (c *Checker[T]) run(ctx context.Context, phase *Phase, value *T, document *envelope.Document) (*Report, error) {
	ctx = withMask(ctx, phase.Dir())
	report := unfinished()
	report.mask = secret.From(ctx)
	tree, err := c.openWorktree(phase)
	if err != nil {
		return report, err
	}
	defer tree.Root.Close()
	tree.document = document

	// Each when is settled first, since a user's own gate could change the value that it is handed.
	configs := tree.configs
	applies := make([]bool, len(configs))
	mayWrite := false
	for i, config := range configs {
		applies[i] = config.Applies(document)
		mayWrite = mayWrite || applies[i] && (config.Definition == gatespec.Custom || config.Definition.Commands != nil)
	}
	found, err := phase.inspect(ctx, c.Boundary, mayWrite, func(set change.Set) {
		tree.change = set
		for i, config := range configs {
			tree.config = config
			switch {
			case ctx.Err() != nil:
			case applies[i]:
				c.runGate(ctx, report, tree, value)
			default:
				note := "not run, since " + config.Gate.When.String() + " does not hold"
				report.add(config, []Check{evidence.Pass(config.Label(), note)}, nil)
			}
		}
	})
	for i, config := range configs[:len(report.Gates)] {
		undone := builtIns[config.Definition].undone
		if undone != nil && applies[i] && len(found.Undone) > 0 {
			tree.config = config
			report.overrule(i, config, undone(tree, found.Undone))
		}
	}
	report.Boundary = append(report.Boundary, found.Violations...)
	report.Warnings = append(report.Warnings, found.Warnings...)
	if err == nil && len(report.Gates) < len(configs) {
		err = ctx.Err()
	}
	report.unfinished = err != nil
	return report, err
}

func (c *Checker[T]) runGate(ctx context.Context, report *Report, tree *Worktree, value *T) {
	if c.OnGate != nil {
		c.OnGate(tree.config.Label())
	}
	tree.suites = nil
	checks, err := c.checksOf(ctx, tree, value)
	report.add(tree.config, checks, err, tree.suites...)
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
