package gogit

import (
	"context"
	"maps"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/envgen/envgen/internal/git/gitrepo"
)

func (r *reader) readIndex() ([]gitrepo.Entry, error) {
	entries, err := gitrepo.ReadIndex(filepath.Join(r.at.GitDir, "index"), r.Hash())
	return entries, r.unreadable(err)
}

func (r *reader) Index(context.Context) ([]gitrepo.Entry, error) { return r.index() }

func (r *reader) Staged(ctx context.Context, commit string) (map[string]gitrepo.Version, error) {
	inHead, err := r.readFiles(ctx, commit)
	if err != nil {
		return nil, r.unreadable(err)
	}
	entries, err := r.index()
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if was, ok := inHead[entry.Path]; !ok {
			inHead[entry.Path] = gitrepo.Version{}
		} else if was == entry.Version {
			delete(inHead, entry.Path)
		}
	}
	return maps.Collect(maps.All(inHead)), nil // The emptied map is still large, and slow to ask.
}

// readFiles returns the files of a commit by path.
func (r *reader) readFiles(ctx context.Context, commitID string) (map[string]gitrepo.Version, error) {
	files := map[string]gitrepo.Version{}
	if commitID == "" {
		return files, nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	commit, err := object.GetCommit(r.storage, plumbing.NewHash(commitID))
	if err != nil {
		return nil, err
	}
	var add func(folder string, id plumbing.Hash) error
	add = func(folder string, id plumbing.Hash) error {
		tree, err := object.GetTree(r.storage, id)
		if err != nil {
			return err
		}
		for _, entry := range tree.Entries {
			if entry.Mode != filemode.Dir {
				files[folder+entry.Name] = gitrepo.Version{Mode: uint32(entry.Mode), ID: entry.Hash.String()}
			} else if err := add(folder+entry.Name+"/", entry.Hash); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	return files, add("", commit.TreeHash)
}
