package gates

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/envgen/envgen/internal/judging/builtin"
	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/internal/system/environ"
	"github.com/envgen/envgen/internal/worktree/change"
	"github.com/envgen/envgen/runtime/envelope"
)

// Prepare does what the gates need done before the agent starts, such as the baseline run of a test
// suite. Call it right after Begin.
func (c *Checker[T]) Prepare(ctx context.Context, phase *Phase) error {
	configs := slices.DeleteFunc(c.configs(), func(config gate.Config) bool {
		return config.Definition.Begin == nil || c.obstacle(config, phase.SeesChanges()) != nil
	})
	if len(configs) == 0 {
		return nil
	}
	turn, err := c.newTurn(phase)
	if err != nil {
		return err
	}
	defer turn.Root.Close()
	var problems []error
	_, err = phase.inspect(ctx, Boundary{}, true, func(set change.Set) {
		turn.Change = set
		for _, config := range configs {
			// A gate that cannot run says so again when it is run.
			if err := config.Definition.Begin(ctx, &gate.Input{Config: config, Turn: turn}); err != nil && !errors.Is(err, ErrCannotRun) {
				problems = append(problems, fmt.Errorf("%s: %w", config.Label(), err))
			}
		}
	})
	return errors.Join(append(problems, err)...)
}

func (c *Checker[T]) environ() []string {
	if c.Env != nil {
		return environ.Clean(c.Env)
	}
	return environ.Clean(os.Environ())
}

// newTurn returns what the gates share. The caller closes its Root.
func (c *Checker[T]) newTurn(phase *Phase) (*gate.Turn, error) {
	root, err := os.OpenRoot(phase.Dir())
	return &gate.Turn{Tree: gate.Tree{Dir: phase.Dir(), Root: root}, Environ: c.environ(), StateDir: phase.StateDir(), Records: phase}, err
}

func (c *Checker[T]) run(ctx context.Context, phase *Phase, value *T, document *envelope.Document) (*Report, error) {
	report := unfinished()
	turn, err := c.newTurn(phase)
	if err != nil {
		return report, err
	}
	defer turn.Root.Close()
	turn.Document = document

	// Each when is settled first, since a consumer's own gate could change the value that it is handed.
	configs := c.configs()
	applies, mayWrite := make([]bool, len(configs)), false
	for i, config := range configs {
		applies[i] = config.Gate.When == nil || config.Gate.When.Holds(config.Kind.Type, document)
		mayWrite = mayWrite || applies[i] && (config.Definition == builtin.Custom || config.Definition.Commands != nil)
	}
	found, err := phase.inspect(ctx, c.Boundary, mayWrite, func(set change.Set) {
		turn.Change = set
		for i, config := range configs {
			switch {
			case ctx.Err() != nil:
			case applies[i]:
				c.runGate(ctx, report, &gate.Input{Config: config, Turn: turn}, value)
			default:
				report.add(config, []gate.Check{gate.Pass(config.Label(), "not run, since "+config.Gate.When.String()+" does not hold")}, nil)
			}
		}
	})
	for i, config := range configs[:len(report.Gates)] {
		if undone := config.Definition.Undone; undone != nil && applies[i] && len(found.Undone) > 0 {
			report.Gates[i].overrule(config, undone(&gate.Input{Config: config, Turn: turn}, found.Undone))
		}
	}
	report.Boundary, report.Warnings = append(report.Boundary, found.Violations...), append(report.Warnings, found.Warnings...)
	if err == nil && len(report.Gates) < len(configs) {
		err = ctx.Err()
	}
	report.unfinished = err != nil
	return report, err
}

func (c *Checker[T]) runGate(ctx context.Context, report *Report, in *gate.Input, value *T) {
	if c.OnGate != nil {
		c.OnGate(in.Label())
	}
	checks, err := c.checksOf(ctx, in, value)
	report.add(in.Config, checks, err).Suites = in.Evidence
}

func (c *Checker[T]) checksOf(ctx context.Context, in *gate.Input, value *T) (checks []gate.Check, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			checks, err = []gate.Check{gate.Fail(in.Label(), fmt.Sprintf("the gate panicked: %v", cause))}, nil
		}
	}()
	if err := c.obstacle(in.Config, in.Change != nil); err != nil {
		return nil, err
	}
	if in.Definition != builtin.Custom {
		return in.Definition.Run(ctx, in)
	}
	own, err := c.Custom[in.Gate.Name](ctx, &Worktree{Dir: in.Dir, Root: in.Root, turn: in.Turn}, value)
	for _, check := range own {
		checks = append(checks, gate.Check(check))
	}
	return checks, err
}
