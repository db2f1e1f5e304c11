package gates_test

import (
	"strings"
	"testing"

	"github.com/envgen/envgen/gates"
	"github.com/envgen/envgen/internal/testing/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

var (
	eachBackend = repotest.EachBackend
	must        = repotest.Must
	newRepo     = repotest.New
	picture     = repotest.Picture
	shell       = repotest.Shell
)

// ignoredIn puts a file into a folder that git ignores.
const ignoredIn = `mkdir build; echo mine > build/keep;`

func begin(t *testing.T, dir string, options gates.Options) *gates.Phase {
	t.Helper()
	phase, err := gates.Begin(t.Context(), dir, options)
	must(t, err)
	return phase
}

func pathsOf(violations []gates.Violation) string {
	paths := make([]string, len(violations))
	for i, violation := range violations {
		paths[i] = violation.Path
	}
	return strings.Join(paths, " ")
}
