package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// FileBefore returns a file's content as it was when the phase began. The path is absolute or starts
// at the worktree; after BeginAt it may lie anywhere in the repository. The error is fs.ErrNotExist
// if there was no such file.
func (p *Phase) FileBefore(ctx context.Context, path string) ([]byte, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	reader, repos, err := openBefore(ctx, p.snapshot)
	if err != nil {
		return nil, err
	}
	defer repos.Close()
	name := absIn(p.Dir(), filepath.FromSlash(path))
	// A link is followed as it was then, since the agent may have pointed it elsewhere.
	for range scan.MaxLinkHops {
		folder, err := disk.Resolve(filepath.Dir(name))
		if err != nil {
			return nil, err
		}
		name = filepath.Join(folder, filepath.Base(name))
		inside, ok := disk.Relative(p.Dir(), name)
		if !ok {
			return reader.InBase(ctx, name)
		}
		file, mode, err := reader.Before(ctx, inside)
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(file)
		err = errors.Join(err, file.Close())
		if err != nil || mode.IsRegular() {
			return content, err
		}
		name = absIn(folder, filepath.FromSlash(string(content)))
	}
	return nil, fmt.Errorf("read the earlier %s: too many links", path)
}

// ReplacedEnvFiles returns what the snapshot's .env files held, for those that have changed or gone since.
// It leaves out one of which there is no copy.
func (p *Phase) ReplacedEnvFiles(ctx context.Context) (contents [][]byte) {
	for _, name := range p.EnvFiles() {
		m, err := p.snapshot.LoadOutline()
		if err != nil {
			return nil
		}
		if now, err := disk.Lstat(name); err == nil && now.Written() < m.Began {
			continue
		}
		var spare bytes.Buffer
		path, _ := disk.Relative(p.Dir(), name)
		if c := m.Spares[path]; c.Part != "" && m.WriteCopy(path, c, &spare) == nil {
			contents = append(contents, spare.Bytes())
		} else if content, err := p.FileBefore(ctx, name); err == nil {
			contents = append(contents, content)
		}
	}
	return contents
}

// FilesInBase lists the files that the phase's first commit has below an absolute folder, as slash
// paths from there.
func (p *Phase) FilesInBase(ctx context.Context, dir string) ([]string, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	reader, repos, err := openBefore(ctx, p.snapshot)
	if err != nil {
		return nil, err
	}
	defer repos.Close()
	if dir, err = disk.Resolve(dir); err != nil {
		return nil, err
	}
	return reader.BelowInBase(ctx, dir)
}

// openBefore returns a reader of the files as they were. The caller closes the repositories.
func openBefore(ctx context.Context, snapshot *scan.Snapshot) (scan.Reader, scan.Repos, error) {
	m, err := snapshot.Load(ctx)
	if err != nil {
		return scan.Reader{}, nil, err
	}
	repos, err := m.OpenRepos(ctx)
	return scan.NewReader(m, repos), repos, err
}
