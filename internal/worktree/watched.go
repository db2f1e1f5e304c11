package worktree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/scan"
)

// alwaysWatched are the files that decide how an agent is judged: the spec and the agents' hook settings.
var alwaysWatched = []string{
	"envgen.yaml", "envgen.yml", ".claude/settings.json", ".claude/settings.local.json", ".claude/settings*.json",
	".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json",
}

// hashOutside returns a hash of each watched file that a comparison of the worktree may not see:
// one outside it, and any at all if there is no repository.
func hashOutside(dir string, watched []string) map[string]string {
	top := dir
	at, inRepository := gitrepo.Find(dir)
	if inRepository {
		top = at.Top
	}
	for _, path := range alwaysWatched {
		if !strings.Contains(path, "*") {
			watched = append(watched, filepath.Join(top, path))
		}
	}
	hashes := map[string]string{}
	for _, name := range watched {
		name, err := disk.Resolve(absIn(dir, name))
		if _, inside := disk.Relative(dir, name); err == nil && (!inside || !inRepository) {
			hashes[name] = hashOfFile(name)
		}
	}
	return hashes
}

// hashAtBase replaces the hashes of the watched files in the repository with those of the base commit.
func hashAtBase(ctx context.Context, base *scan.Snapshot) error {
	if len(base.Outside) == 0 {
		return nil
	}
	reader, repos, err := openBefore(ctx, base)
	if err != nil {
		return err
	}
	defer repos.Close()
	for name := range base.Outside {
		if content, err := reader.InBase(ctx, name); err == nil {
			base.Outside[name] = hashOfText(content)
		}
	}
	return nil
}

func hashOfFile(name string) string { return hashOfText(gitrepo.ReadRegular(name, os.Stat)) }

func hashOfText(text []byte) string {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
