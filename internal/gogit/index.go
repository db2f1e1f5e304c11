package gogit

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/envgen/envgen/internal/gitrepo"
)

func (r *reader) readIndex() (*index.Index, error) {
	read, err := r.storage.Index()
	if errors.Is(err, index.ErrUnknownExtension) {
		err = errors.New("it is split or sparse")
	}
	if err != nil {
		return nil, r.unreadable(fmt.Errorf("its index: %w", err))
	}
	return read, nil
}

func (r *reader) Index(context.Context) ([]gitrepo.Entry, error) {
	read, err := r.index()
	if err != nil {
		return nil, err
	}
	entries := make([]gitrepo.Entry, 0, len(read.Entries))
	for _, e := range read.Entries {
		entry := gitrepo.Entry{
			Path: e.Name, Size: e.Size, Inode: e.Inode, SkipWorktree: e.SkipWorktree,
			MTime: e.ModifiedAt.UnixNano(), CTime: e.CreatedAt.UnixNano(),
		}
		if !e.IntentToAdd {
			entry.Version = gitrepo.Version{Mode: uint32(e.Mode), ID: e.Hash.String()}
		}
		entries = gitrepo.AppendEntry(entries, entry, int(e.Stage))
	}
	return entries, nil
}

func (r *reader) Staged(ctx context.Context) (map[string]gitrepo.Version, error) {
	inHead, err := r.readHead(ctx)
	if err != nil {
		return nil, r.unreadable(err)
	}
	read, err := r.index()
	if err != nil {
		return nil, err
	}
	staged := map[string]gitrepo.Version{}
	for _, e := range read.Entries {
		if was := inHead[e.Name]; e.Stage == 0 && was.Mode == e.Mode && was.Hash == e.Hash {
			delete(inHead, e.Name)
		} else {
			staged[e.Name] = gitrepo.Version{}
		}
	}
	for path, was := range inHead {
		staged[path] = gitrepo.Version{Mode: uint32(was.Mode), ID: was.Hash.String()}
	}
	return staged, nil
}

// readHead returns the files of HEAD by path.
func (r *reader) readHead(ctx context.Context) (map[string]object.TreeEntry, error) {
	files := map[string]object.TreeEntry{}
	if r.head == "" {
		return files, nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	commit, err := object.GetCommit(r.storage, plumbing.NewHash(r.head))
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
				files[folder+entry.Name] = entry
			} else if err := add(folder+entry.Name+"/", entry.Hash); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	return files, add("", commit.TreeHash)
}
