package agent

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/system/environ"
)

// arguments returns Args, and then the default permission unless one of the flags replaces it.
func (s *state) arguments(permission []string, flags ...string) []string {
	if s.hasFlag(flags...) {
		permission = nil
	}
	return slices.Concat(s.Args, permission)
}

func (s *state) hasFlag(flags ...string) bool { return len(s.flagValues(flags...)) > 0 }

// flagValues returns a value for each use of the flags in Args, in any of the spellings
// "--flag value", "--flag=value", "-f value", "-f=value" and "-fvalue".
func (s *state) flagValues(flags ...string) []string {
	var values []string
	for i, arg := range s.Args {
		for _, flag := range flags {
			rest, found := strings.CutPrefix(arg, flag)
			switch isShort := len(flag) == len("-f"); {
			case !found:
			case rest == "" && i+1 < len(s.Args):
				values = append(values, s.Args[i+1])
			case rest == "", rest[0] == '=', isShort:
				values = append(values, strings.TrimPrefix(rest, "="))
			}
		}
	}
	return values
}

// environment returns the agent's variables. Where a name is there twice, the later pair counts.
func (s *state) environment(turn Turn) []string {
	inherited := (&exec.Cmd{Dir: turn.Dir}).Environ()
	if s.SealEnv || len(s.PassEnv) > 0 {
		inherited = environ.Seal(inherited, s.PassEnv)
	}
	// The caller judges this session, so an "envgen hook" in the project's settings must not.
	return environ.Clean(slices.Concat(inherited, []string{"ENVGEN_HOOK=off"}, s.Env, turn.control().Env))
}

func (s *state) getenv(turn Turn, name string) (value string) {
	for _, pair := range environ.Seal(s.environment(turn), []string{name}) {
		_, value, _ = strings.Cut(pair, "=")
	}
	return value
}

// home is the folder in which the agent looks for the user's settings.
func (s *state) home(turn Turn) string {
	name := "HOME"
	if runtime.GOOS == "windows" {
		name = "USERPROFILE"
	}
	if home := s.getenv(turn, name); home != "" {
		return home
	}
	home, _ := os.UserHomeDir() // An agent that is not given the variable asks the system.
	return home
}
