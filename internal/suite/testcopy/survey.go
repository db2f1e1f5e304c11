package testcopy

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/worktree/disk"
)

// An ignored folder or file past one of these limits is linked, and not copied.
const (
	maxIgnoredBytes = 2 << 30
	maxIgnoredFiles = 500_000
)

// toolCaches are the folders whose tools tell by themselves whether an entry still holds.
var toolCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".turbo", ".parcel-cache", ".gradle", ".mypy_cache"}

// cargoParts are the folders beside a .fingerprint, in which Cargo keeps what it has built. A build may
// have the path of its sources compiled in, so the copy must go on with its own.
var cargoParts = []string{".fingerprint", "build", "deps", "incremental"}

const bytecodeFolder = "__pycache__"

// survey reads the worktree into the tree of nodes that the copy is to have.
type survey struct {
	copy           *Copy
	plan           Plan
	ignoredFolders map[string]bool
	group          errgroup.Group
	// seeds says that one of Cargo's builds is about to be taken over from the worktree.
	seeds atomic.Bool

	mutex                         sync.Mutex
	budgets                       []*budget
	linked, rewritten, unreadable []string
}

// budget adds up one of the topmost ignored folders.
type budget struct {
	path         string
	folder       *node
	bytes, files atomic.Int64
}

func (b *budget) exceeded() bool {
	return b != nil && (b.bytes.Load() > maxIgnoredBytes || b.files.Load() > maxIgnoredFiles)
}

func newSurvey(c *Copy, plan Plan) *survey {
	s := &survey{copy: c, plan: plan, ignoredFolders: map[string]bool{}}
	for _, folder := range plan.wholeFolders(c.worktree) {
		s.ignoredFolders[folder] = true
	}
	s.group.SetLimit(runtime.GOMAXPROCS(0))
	return s
}

// wholeFolders is IgnoredFolders, with a folder that ignores all its own content in place of the folders
// in it. This is how uv and Python's venv keep an environment out of git.
func (l Listing) wholeFolders(worktree string) []string {
	var folders []string
	for _, name := range l.IgnoredFolders {
		parent := path.Dir(name)
		next, _ := slices.BinarySearch(l.Files, parent+"/")
		hasFiles := next < len(l.Files) && strings.HasPrefix(l.Files[next], parent+"/")
		if parent != "." && !hasFiles && disk.Exists(filepath.Join(worktree, parent, ".gitignore")) {
			name = parent
		}
		folders = append(folders, name)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// lists reports whether git tracks a file or would track it.
func (l Listing) lists(path string) bool {
	_, found := slices.BinarySearch(l.Files, path)
	return found
}

func (s *survey) run(ctx context.Context) (*node, error) {
	top := newFolder(nil)
	top.source = s.copy.worktree
	s.group.Go(func() error { return s.visit(ctx, top, "", nil) })
	if err := s.group.Wait(); err != nil {
		return nil, err
	}
	for _, large := range s.budgets {
		if !large.exceeded() {
			continue
		}
		dir := large.folder.source
		isBuildCache := disk.Exists(filepath.Join(dir, "CACHEDIR.TAG")) && !isPythonEnvironment(dir)
		if isBuildCache {
			// Through a link, what is built from old code would pass for the worktree's own build.
			large.folder.care = own
		} else {
			*large.folder = *s.link(large.path, large.folder)
		}
	}
	return top, s.putOld(ctx, top)
}

// visit fills in a folder. Within an ignored folder, spent is not nil.
func (s *survey) visit(ctx context.Context, folder *node, path string, spent *budget) error {
	folder.children = map[string]*node{}
	if ctx.Err() != nil || spent.exceeded() {
		return ctx.Err()
	}
	listed, err := readFolder(folder.source)
	if err != nil && path == "" {
		return err
	} else if err != nil && !disk.IsGone(err) {
		s.note(&s.unreadable, path)
	}
	folder.children = make(map[string]*node, len(listed))
	has := func(name string) bool {
		return slices.ContainsFunc(listed, func(info entry) bool { return info.name == name })
	}
	if path != "" && has(".git") && !s.addRepository(folder) {
		return nil
	}
	isCargoBuild := has(".fingerprint") && has("deps")
	for _, info := range listed {
		name := info.name
		child := newNode(folder.source+string(filepath.Separator)+name, info.Stamp)
		// Bytecode that was compiled from a new test could pass for that of the old one.
		isStaleBytecode := name == bytecodeFolder && !folder.ignored
		if child == nil || name == ".git" || isStaleBytecode || child.source == string(s.copy.entry.Folder) {
			continue
		}
		child.ignored = folder.ignored
		if isCargoBuild && slices.Contains(cargoParts, name) {
			child.care = s.seedOnce(join(path, name))
		} else if folder.care == cache || slices.Contains(toolCaches, name) {
			child.care = cache
		}
		folder.children[name] = child
		if err := s.enter(ctx, child, join(path, name), spent); err != nil {
			return err
		}
	}
	return nil
}

// enter decides whether a node is linked, and goes on into it if it is a folder.
func (s *survey) enter(ctx context.Context, child *node, path string, spent *budget) error {
	isFolder := child.mode.IsDir()
	child.ignored = child.ignored || isFolder && s.ignoredFolders[path]
	suite := s.plan.Suite
	wantsLink := spent == nil && child.stamp.Size > maxIgnoredBytes ||
		suite.Link != nil && testfiles.Match(suite.Link, suite.Dir, path)
	if wantsLink && (child.ignored || !isFolder && !s.plan.lists(path)) {
		*child = *s.link(path, child)
		return nil
	}
	switch {
	case !isFolder && spent != nil:
		spent.files.Add(1)
		spent.bytes.Add(child.stamp.Size)
		return nil
	case !isFolder:
		if s.plan.Rewritten != nil && s.plan.Rewritten(path, time.Unix(0, child.stamp.MTime)) {
			s.note(&s.rewritten, path)
		}
		return nil
	case child.care == own:
		return nil
	case child.ignored && spent == nil:
		spent = &budget{path: path, folder: child}
		s.mutex.Lock()
		s.budgets = append(s.budgets, spent)
		s.mutex.Unlock()
	}
	visit := func() error { return s.visit(ctx, child, path, spent) }
	if s.group.TryGo(visit) {
		return nil
	}
	return visit()
}

func (s *survey) seedOnce(path string) care {
	if s.copy.current.has(seedMark(s.copy.inCopy(path))) && disk.Exists(s.copy.inCopy(path)) {
		return own
	}
	s.seeds.Store(true)
	return seeded
}

// addRepository gives a submodule or a nested repository a git folder of its own. It reports false for
// another worktree of the same repository, which is no part of this one.
func (s *survey) addRepository(folder *node) bool {
	nested, isRepository := gitrepo.At(folder.source)
	if !isRepository {
		return true
	}
	if s.copy.repository.GitDir != "" && nested.CommonDir() == s.copy.repository.CommonDir() {
		return false
	}
	folder.children[".git"] = s.copy.repositoryNode(nested)
	return true
}

func (s *survey) note(list *[]string, path string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	*list = append(*list, path)
}

// putOld replaces the old paths in the tree. It takes files away before it adds any, since a file may
// have taken the place of a folder.
func (s *survey) putOld(ctx context.Context, top *node) error {
	var existed []string
	for i, path := range slices.Concat(s.plan.Old, s.rewritten) {
		content, _, err := s.plan.Before(ctx, path)
		switch {
		case err == nil:
			content.Close()
			existed = append(existed, path)
		case errors.Is(err, fs.ErrNotExist):
			top.drop(path)
		case i < len(s.plan.Old): // A rewritten file that git ignores may have no earlier version to go back to.
			return err
		}
	}
	for _, path := range existed {
		top.put(path, &node{old: true})
	}
	return nil
}
