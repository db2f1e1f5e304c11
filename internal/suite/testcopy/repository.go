package testcopy

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// placeSettings are the lines of git's settings that tie a repository to its checkout.
var placeSettings = regexp.MustCompile(`(?im)^[ \t]*(?:worktree|bare|fsmonitor)[ \t]*=.*$`)

// repositoryNode returns a git folder with the HEAD, index, branches and tags of a checkout. It borrows
// the checkout's objects, which git never writes to, and has none of its hooks.
func (c *Copy) repositoryNode(at gitrepo.Location) *node {
	common := at.CommonDir()
	settings := placeSettings.ReplaceAll(gitrepo.ReadRegular(filepath.Join(common, "config"), os.Stat), nil)
	alternates := &node{mode: 0o644, text: filepath.Join(common, "objects") + "\n"}
	folder := newFolder(map[string]*node{
		"config":  {mode: 0o644, text: c.translate(string(settings))},
		"objects": newFolder(map[string]*node{"info": newFolder(map[string]*node{"alternates": alternates})}),
	})
	for _, name := range []string{"refs", "packed-refs", "reftable", "shallow", "info"} {
		addAll(folder, filepath.Join(common, name))
	}
	listed, _ := os.ReadDir(at.GitDir) // The snapshot has read this folder.
	for _, entry := range listed {
		if name := entry.Name(); name == "HEAD" || name == "index" || strings.HasPrefix(name, "sharedindex.") {
			addAll(folder, filepath.Join(at.GitDir, name))
		}
	}
	return folder
}

// addAll adds a file, or a folder with its content, if it is there.
func addAll(folder *node, source string) {
	info, _ := disk.Lstat(source) // What is gone has no node.
	child := newNode(source, info)
	// Through a link, git would write into the checkout's own repository.
	if child == nil || child.isLink() || strings.HasSuffix(source, ".lock") {
		return
	}
	folder.children[filepath.Base(source)] = child
	if !info.Mode.IsDir() {
		return
	}
	child.children = map[string]*node{}
	listed, _ := os.ReadDir(source) // Git could not read such a folder either.
	for _, entry := range listed {
		addAll(child, filepath.Join(source, entry.Name()))
	}
}
