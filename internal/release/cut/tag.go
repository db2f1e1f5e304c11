package cut

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"strings"

	"github.com/envgen/envgen/internal/baseline"
	"github.com/envgen/envgen/internal/gitrepo"
	"github.com/envgen/envgen/internal/gogit"
	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/textfile"
	"github.com/envgen/envgen/spec"
)

// Tag is a release's git tag.
type Tag struct {
	Name   string `json:"tag"`
	Commit string `json:"commit"`
	// Exists is set if the commit had the tag already.
	Exists bool `json:"already_tagged,omitempty"`

	repository repository
}

// repository is git where it is on PATH, since only it can write every sort of repository, and else go-git.
type repository interface {
	// Commit returns the id of a revision's commit, or "" if there is none.
	Commit(revision string) (string, error)
	// LastChange returns the newest of HEAD's first parents that changed a path, or "".
	LastChange(path string) (string, error)
	FileAt(commit, path string, w io.Writer) error
	Tag(name, commit string) error
}

// FindTag returns the tag for the release of a spec's version, and the commit that holds the release:
// the one that added it, or HEAD if the spec followed in a later one. It changes nothing.
func FindTag(ctx context.Context, s *spec.Spec) (*Tag, error) {
	folder, err := openIntact(s)
	if err != nil {
		return nil, err
	}
	at, specPath, err := baseline.InRepository(s.Path)
	if err != nil {
		return nil, err
	}
	if !folder.Has(s.Version) {
		return nil, refuse("No commit holds %s yet, and envgen does not commit. Release it without --tag, commit, and then run envgen release --tag.", s.Version)
	}
	_, dir, err := baseline.InRepository(folder.Path(s.Version))
	if err != nil {
		return nil, err
	}
	files, err := folder.Read(s.Version)
	if err != nil {
		return nil, err
	}
	// Not NAME/v1.0.0, which the go command would take for a module's version.
	tag := &Tag{Name: s.Name + "-v" + s.Version, repository: program{ctx, at}}
	if !gitrepo.OnPath() {
		if tag.repository, err = gogit.OpenTags(ctx, at); err != nil {
			return nil, fmt.Errorf("tagging in %s needs git on PATH: %w", at.Top, err)
		}
	}
	tagged, taggedErr := tag.repository.Commit("refs/tags/" + tag.Name)
	added, addedErr := tag.repository.LastChange(dir)
	head, headErr := tag.repository.Commit("HEAD")
	if err := errors.Join(taggedErr, addedErr, headErr); err != nil {
		return nil, err
	}
	candidates := []string{added, head}
	if tag.Exists = tagged != ""; tag.Exists {
		candidates = []string{tagged}
	}
	var lacking string
	for _, tag.Commit = range candidates {
		if lacking = tag.lacks(files, dir, specPath, s.Version); lacking == "" {
			return tag, nil
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case tag.Exists:
		return nil, refuse("The tag %s is on %.12s, which does not hold the released %s. envgen never moves a tag.", tag.Name, tagged, lacking)
	}
	return nil, refuse("HEAD does not hold %s as it was released. Commit the release, and then run envgen release --tag.", lacking)
}

// lacks returns a file that the tag's commit does not have as it was released, or "".
func (t *Tag) lacks(files release.Files, dir, specPath, version string) string {
	read := func(name string) []byte {
		var content bytes.Buffer
		if t.Commit == "" || t.repository.FileAt(t.Commit, name, &content) != nil {
			return nil
		}
		return content.Bytes()
	}
	for _, name := range append([]string{release.SumsFile}, files.Listed()...) {
		if release.Sum(read(path.Join(dir, name))) != release.Sum(files[name]) {
			return path.Join(dir, name)
		}
	}
	source, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(read(specPath))))
	if s, err := spec.Parse(specPath, source); err != nil || s.Version != version {
		return specPath
	}
	return ""
}

// Create makes the tag, a lightweight one, unless it exists.
func (t *Tag) Create() error {
	if t.Exists {
		return nil
	}
	return t.repository.Tag(t.Name, t.Commit)
}

type program struct {
	ctx context.Context
	at  gitrepo.Location
}

func (g program) Commit(revision string) (string, error) {
	id, err := g.run("rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return id, err
}

func (g program) LastChange(path string) (string, error) {
	if head, err := g.Commit("HEAD"); head == "" {
		return "", err
	}
	return g.run("rev-list", "--max-count=1", "--first-parent", "HEAD", "--", ":(literal)"+path)
}

func (g program) FileAt(commit, path string, w io.Writer) error {
	return gitrepo.Program{}.FileAt(g.ctx, g.at, commit, path, w)
}

// Tag does not use git tag, which opens an editor where tags are set to be signed.
func (g program) Tag(name, commit string) error {
	_, err := g.run("update-ref", "refs/tags/"+name, commit, "")
	return err
}

func (g program) run(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(g.ctx, "git", args...)
	cmd.Dir, cmd.Stderr = g.at.Top, &stderr
	cmd.Env = gitrepo.CleanEnv(cmd.Environ())
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %s (%w)", args[0], strings.TrimSpace(stderr.String()), err)
	}
	return strings.TrimSpace(string(out)), nil
}
