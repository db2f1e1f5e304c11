package setup

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/scaffold"
	"github.com/envgen/envgen/cmd/envgen/internal/shellwords"
)

// programFor returns the shell text with which a hook, run at top, starts the envgen that is now
// running from executable, a path with no links. The agent may be started without the environment
// that setup has, such as an active virtual environment or the PATH of npx. Portable is false if the
// text has a path that only this machine knows.
func programFor(top, executable string) (text string, portable bool) {
	folder := filepath.Dir(executable)
	folders := strings.Split(filepath.ToSlash(folder), "/")
	fromNPM := slices.Contains(folders, "node_modules")
	// The Go command runs a tool from its build cache, or from a temporary folder.
	fromGo := strings.HasSuffix(folder, "-d") || filepath.Base(folder) == "exe"
	relative, err := filepath.Rel(top, executable)
	inProject := err == nil && filepath.IsLocal(relative)
	onPath, err := exec.LookPath("envgen")
	target, _ := filepath.EvalSymlinks(onPath)
	isOnPath := err == nil && (target == executable || fromNPM && !strings.Contains(onPath, "node_modules"))

	// The launcher serves every platform, where the program's own package is for one.
	const launcher = "node_modules/.bin/envgen"
	switch {
	case fromNPM && exists(top, launcher):
		return launcher, true
	case fromGo && scaffold.Command(top) != "envgen":
		return scaffold.Command(top), true
	case inProject:
		return shellwords.Quote("./" + filepath.ToSlash(relative)), true
	case isOnPath && exists(filepath.Dir(onPath), "../pyvenv.cfg"):
		// The suite ran with this environment's pytest, so the hook gets the environment too.
		return "PATH=" + shellwords.Quote(filepath.ToSlash(folder)) + `:"$PATH" envgen`, false
	case isOnPath:
		return "envgen", true
	}
	return shellwords.Quote(filepath.ToSlash(executable)), false
}
