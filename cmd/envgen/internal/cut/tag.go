package cut

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/envgen/envgen/cmd/envgen/internal/revisions"
	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/git/gogit"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/spec"
)

// Tag is a release's git tag.
type Tag struct {
	Name   string `json:"tag"`
	Commit string `json:"commit"`
	// Exists is set if the commit had the tag already.
	Exists bool `json:"already_tagged,omitempty"`
}

// repository is git where it is on PATH, since only it can write every sort of repository, and else go-git.
type repository interface {
	// Commit returns the id of a ref's commit, or "" if there is none.
	Commit(ctx context.Context, ref string) (string, error)
	// LastChange returns the newest of HEAD's first parents that changed a path, or "".
	LastChange(ctx context.Context, path string) (string, error)
	FileAt(ctx context.Context, commit, path string, w io.Writer) error
	Tag(ctx context.Context, name, commit string) error
}

// TagRelease puts a lightweight tag on the commit that holds the release of a spec's version: the
// one that added it, or HEAD if the spec followed in a later one. Its error is a *Refusal if no commit does.
func TagRelease(ctx context.Context, s *spec.Spec, dryRun bool) (Tag, error) {
	at, want, err := expectedFiles(s)
	if err != nil {
		return Tag{}, err
	}
	var repo repository = gitrepo.Tags{At: at}
	if !gitrepo.OnPath() {
		tags, err := gogit.OpenTags(ctx, at)
		if err != nil {
			return Tag{}, fmt.Errorf("tagging in %s needs git on PATH: %w", at.Top, err)
		}
		defer tags.Close()
		repo = tags
	}
	// Not NAME/v1.0.0, which the go command would take for a module's version.
	tag, err := want.findCommit(ctx, repo, s.Name+"-v"+s.Version)
	if err != nil || tag.Exists || dryRun {
		return tag, err
	}
	return tag, repo.Tag(ctx, tag.Name, tag.Commit)
}

// committed is what the commit of a release has to hold. Its paths start at the top of the checkout.
type committed struct {
	version, dir, specPath string
	files                  frozen.Files
	at                     gitrepo.Location
}

func expectedFiles(s *spec.Spec) (at gitrepo.Location, want committed, err error) {
	folder, err := openIntact(s)
	if err != nil {
		return at, want, err
	}
	if at, want.specPath, err = gitrepo.Locate(s.Path); err != nil {
		return at, want, err
	}
	want.at = at
	want.version = s.Version
	if !folder.Has(s.Version) {
		return at, want, refuse("No commit holds %s yet, and envgen does not commit. Release it without --tag, commit, and then run envgen release --tag.", s.Version)
	}
	if _, want.dir, err = gitrepo.Locate(folder.Path(s.Version)); err == nil {
		want.files, err = folder.Read(s.Version)
	}
	return at, want, err
}

func (c committed) findCommit(ctx context.Context, repo repository, name string) (Tag, error) {
	tagged, taggedErr := repo.Commit(ctx, "refs/tags/"+name)
	added, addedErr := repo.LastChange(ctx, c.dir)
	head, headErr := repo.Commit(ctx, "HEAD")
	if err := errors.Join(taggedErr, addedErr, headErr); err != nil {
		return Tag{}, err
	}
	candidates := []string{added, head}
	if tagged != "" {
		candidates = []string{tagged}
	}
	var lacking string
	for _, commit := range candidates {
		if lacking = c.lackingIn(ctx, repo, commit); lacking == "" {
			return Tag{Name: name, Commit: commit, Exists: tagged != ""}, nil
		}
	}
	switch {
	case ctx.Err() != nil:
		return Tag{}, ctx.Err()
	case tagged != "":
		return Tag{}, refuse("The tag %s is on %.12s, which does not hold the released %s. envgen never moves a tag.", name, tagged, lacking)
	}
	return Tag{}, refuse("HEAD does not hold %s as it was released. Commit the release, and then run envgen release --tag.", lacking)
}

// lackingIn returns a file that a commit does not have as it was released, or "".
func (c committed) lackingIn(ctx context.Context, repo repository, id string) string {
	read := func(name string) []byte {
		var content bytes.Buffer
		if id == "" || repo.FileAt(ctx, id, name, &content) != nil {
			return nil
		}
		return content.Bytes()
	}
	for _, name := range append([]string{frozen.SumsFile}, c.files.Listed()...) {
		if frozen.Sum(read(path.Join(c.dir, name))) != frozen.Sum(c.files[name]) {
			return path.Join(c.dir, name)
		}
	}
	if s, err := spec.LoadFrom(revisions.At(ctx, c.at, id), c.specPath); err != nil || s.Version != c.version {
		return c.specPath
	}
	return ""
}
