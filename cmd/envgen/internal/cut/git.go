package cut

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

// gitProgram is a repository through the git program.
type gitProgram struct{ at gitrepo.Location }

func (g gitProgram) Commit(ctx context.Context, ref string) (string, error) {
	id, err := g.run(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return id, err
}

func (g gitProgram) LastChange(ctx context.Context, path string) (string, error) {
	if head, err := g.Commit(ctx, "HEAD"); head == "" {
		return "", err
	}
	return g.run(ctx, "rev-list", "--max-count=1", "--first-parent", "HEAD", "--", ":(literal)"+path)
}

func (g gitProgram) FileAt(ctx context.Context, commit, path string, w io.Writer) error {
	return gitrepo.Program{}.FileAt(ctx, g.at, commit, path, w)
}

// Tag does not use git tag, which opens an editor where tags are set to be signed.
func (g gitProgram) Tag(ctx context.Context, name, commit string) error {
	_, err := g.run(ctx, "update-ref", "refs/tags/"+name, commit, "")
	return err
}

func (g gitProgram) run(ctx context.Context, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr = g.at.Top, &stderr
	cmd.Env = gitrepo.CleanEnv(cmd.Environ())
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return strings.TrimSpace(string(out)), nil
}
