package testcopy

import (
	"cmp"
	"io/fs"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/worktree/disk"
)

// node is one file, link or folder that the copy is to have.
type node struct {
	// stamp is zero for a node that has no source.
	stamp disk.Stamp
	mode  fs.FileMode
	// source is the absolute path to copy from.
	source string
	// text is the content or the target of a node that has no source.
	text     string
	children map[string]*node

	// ignored marks what lies in a folder that git ignores.
	ignored bool
	// old marks a file whose content comes from the plan's Before.
	old bool
	// linked marks what stands for a path that the copy shares with the worktree.
	linked bool
	care   care
}

// care says how far an update looks after a folder.
type care int

const (
	// exact folders end up with their children and nothing else.
	exact care = iota
	// cache folders also keep what runs in the copy have added.
	cache
	// seeded folders are copied this once, and are the copy's own from then on.
	seeded
	// own folders are left as they are.
	own
)

func newFolder(children map[string]*node) *node {
	return &node{mode: fs.ModeDir | 0o755, children: children, care: exact}
}

func newLink(target string) *node { return &node{mode: fs.ModeSymlink, text: target, linked: true} }

// newNode returns nil for a FIFO, a socket or a device, which no copy has.
func newNode(source string, stamp disk.Stamp) *node {
	if !stamp.HasContent() && !stamp.Mode.IsDir() {
		return nil
	}
	return &node{stamp: stamp, mode: stamp.Mode, source: source}
}

func (n *node) isLink() bool { return n.mode&fs.ModeSymlink != 0 }

// put places a node below a folder, in place of whatever stands there or in the way.
func (n *node) put(path string, placed *node) {
	name, rest, isDeeper := strings.Cut(path, "/")
	child := n.children[name]
	switch {
	case child != nil && (child.linked || child.care == own):
		return
	case !isDeeper:
		n.children[name] = placed
		return
	case child == nil || !child.mode.IsDir():
		child = newFolder(map[string]*node{})
		n.children[name] = child
	}
	child.put(rest, placed)
}

// drop takes a file away, with the folders that only it kept from being empty.
func (n *node) drop(path string) {
	name, rest, isDeeper := strings.Cut(path, "/")
	child := n.children[name]
	if child == nil || child.linked || child.mode.IsDir() != isDeeper {
		return
	}
	if isDeeper {
		had := len(child.children)
		child.drop(rest)
		if had == 0 || len(child.children) > 0 {
			return
		}
	}
	delete(n.children, name)
}

// entry is a name in a folder, with what lstat says of it.
type entry struct {
	name string
	disk.Stamp
}

func readFolder(dir string) ([]entry, error) {
	folder, err := disk.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	const usual = 32
	entries := make([]entry, 0, usual)
	var unseen error
	err = disk.ReadFolder(folder, func(name string, _ fs.FileMode) {
		stamp, err := disk.LstatIn(folder, name)
		if err == nil {
			entries = append(entries, entry{name, stamp})
		} else if !disk.IsGone(err) {
			unseen = err
		}
	})
	return entries, cmp.Or(err, unseen)
}

// writtenAt returns when a path was last written or moved, which cannot be set back as its ModTime can.
func writtenAt(stamp disk.Stamp) time.Time { return time.Unix(0, stamp.Written()) }

func join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}
