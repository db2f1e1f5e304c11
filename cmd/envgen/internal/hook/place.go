package hook

import (
	"os"
	"path/filepath"

	"github.com/envgen/envgen/internal/git/gitrepo"
	"github.com/envgen/envgen/internal/state"
)

// place is a Config's paths for one checkout. All are absolute.
type place struct {
	Top, Dir, Spec, Trace string
	// Project is the checkout whose settings the host has read. A new worktree may lack them.
	Project string
	// HasOwnTrace says that Trace is not the default one.
	HasOwnTrace bool
}

// checkout is the top of a checkout, or a plain folder.
type checkout struct {
	top string
	// repository is the git folder that linked worktrees share. For a plain folder it is top.
	repository string
}

func checkoutOf(dir string) (checkout, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return checkout{}, err
	}
	if at, ok := gitrepo.Find(resolved(dir)); ok {
		return checkout{at.Top, resolved(at.CommonDir())}, nil
	}
	return checkout{resolved(dir), resolved(dir)}, nil
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(resolved(folder), filepath.Base(path))
	}
	return path
}

// locate returns the place for an agent whose folder is cwd, and the state folder of its session. A
// session has one such folder, however many of a repository's worktrees it visits.
func locate(config Config, cwd string) (at place, home state.Folder, err error) {
	current, err := checkoutOf(cwd)
	if err != nil {
		return at, "", err
	}
	// Claude Code's cwd follows its shell, into a submodule or out of the project, which it names in a variable.
	project := current
	if dir := os.Getenv("CLAUDE_PROJECT_DIR"); dir != "" {
		if project, err = checkoutOf(dir); err != nil {
			return at, "", err
		}
	}
	hasOwnSpec := !filepath.IsAbs(config.Spec) && exists(filepath.Join(current.top, config.Spec))
	if current.repository != project.repository && !hasOwnSpec || filepath.IsAbs(config.Dir) {
		current = project
	}
	at = place{
		Top:         current.top,
		Dir:         resolved(from(current.top, config.Dir)),
		Spec:        from(current.top, config.Spec),
		Trace:       from(current.top, config.Trace),
		Project:     project.top,
		HasOwnTrace: config.Trace != "",
	}
	if !hasOwnSpec { // A new worktree lacks a spec that is not committed yet.
		at.Spec = from(project.top, config.Spec)
	}
	stateDir, err := state.Of(at.Dir)
	if err != nil {
		return at, "", err
	}
	if config.Trace == "" {
		at.Trace = stateDir.Trace()
	}
	if filepath.IsAbs(config.Dir) {
		return at, stateDir, nil
	}
	home, err = state.Of(project.repository)
	return at, home, err
}

// otherWorktree returns the checkout that cwd is in, if an agent that began at a place has moved its
// work there: a linked worktree, or another clone with the spec. A submodule or an unrelated folder is
// only a visit.
func otherWorktree(config Config, began place, cwd string) (top string, moved bool) {
	now, errNow := checkoutOf(cwd)
	then, errThen := checkoutOf(began.Top)
	if errNow != nil || errThen != nil || now.top == then.top || filepath.IsAbs(config.Dir) {
		return "", false
	}
	inside, _ := filepath.Rel(then.top, now.top)
	isClone := !filepath.IsLocal(inside) && exists(filepath.Join(now.top, config.Spec))
	return now.top, now.repository == then.repository || isClone
}

// from makes a path absolute. A relative one starts at top.
func from(top, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(top, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
