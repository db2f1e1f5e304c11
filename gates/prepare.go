package gates

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/worktree"
)

// Prepare does what the gates need done before the agent starts. Call it right after Begin.
func (c *Checker[T]) Prepare(ctx context.Context, phase *Phase) error {
	c.instructions = nil
	configs := slices.DeleteFunc(c.configs(), func(config gatespec.Config) bool {
		return builtIns[config.Definition].begin == nil || c.obstacle(config, phase.tree().SeesChanges()) != nil
	})
	if len(configs) == 0 {
		return nil
	}
	ctx = withMask(ctx, phase.tree().Dir())
	tree, err := c.openWorktree((*worktree.Phase)(phase))
	if err != nil {
		return err
	}
	defer tree.Root.Close()
	defer tree.endGates()
	var problems []error
	for _, config := range configs {
		tree.config = config
		lines, err := builtIns[config.Definition].begin(ctx, tree)
		for _, line := range lines {
			if !slices.Contains(c.instructions, line) {
				c.instructions = append(c.instructions, line)
			}
		}
		// A gate that cannot run says so again when it is run.
		if err != nil && !errors.Is(err, ErrCannotRun) {
			problems = append(problems, fmt.Errorf("%s: %w", config.Label(), err))
		}
	}
	return errors.Join(problems...)
}
