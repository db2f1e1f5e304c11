package testcopy

import (
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// node is one file, link or folder that the copy is to have.
type node struct {
	// info is nil for a node that has no source.
	info fs.FileInfo
	mode fs.FileMode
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
	return &node{mode: fs.ModeDir | 0o755, children: children}
}

func newLink(target string) *node { return &node{mode: fs.ModeSymlink, text: target, linked: true} }

// newNode returns nil for a FIFO, a socket or a device, which no copy has.
func newNode(source string, info fs.FileInfo) *node {
	if info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
		return nil
	}
	return &node{info: info, mode: info.Mode(), source: source}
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

// readFolder lists a folder with what lstat says of each name.
func readFolder(dir string) ([]fs.FileInfo, error) {
	folder, err := openToRead(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdir(0)
}

// openToRead does not wait on a FIFO that has just taken a file's place. It also spares the four system
// calls with which Go finds that a plain file cannot be polled.
func openToRead(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}
