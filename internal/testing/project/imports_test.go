package project

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// TestImportsPointOneWay looks at all that each package links, not only at what it imports itself.
func TestImportsPointOneWay(t *testing.T) {
	const goGit = "github.com/go-git"
	for folder, barred := range map[string][]string{
		"generator":     {"cmd", "gates", "runtime/loop", "runtime/agent"},
		"spec":          {"cmd", "generator", "gates", "runtime/loop", "runtime/agent", goGit},
		"gates":         {"cmd", "generator", "spec", "runtime/loop", "runtime/agent", goGit},
		"gates/gogit":   {"cmd", "generator", "spec", "runtime/loop", "runtime/agent"},
		"runtime/loop":  {"cmd", "generator", "spec", goGit},
		"runtime/agent": {"cmd", "generator", "spec", "gates", "runtime/loop", goGit},
		"runtime/trace": {"cmd", "generator", "spec", "gates", "runtime/loop", goGit},
	} {
		for _, linked := range linkedBy(t, "./"+folder) {
			if slices.ContainsFunc(barred, func(other string) bool { return below(linked, other) }) {
				t.Errorf("%s links %s", folder, linked)
			}
		}
	}
}

func TestParsingLinksOnlyTheEnvelopeRuntime(t *testing.T) {
	for _, consumer := range []string{"gen/phases", "gen/workflow", "gen/dispatch", "testdata/golden/features"} {
		for _, linked := range linkedBy(t, "./"+consumer) {
			if linked != consumer && !below(linked, "runtime/envelope") {
				t.Errorf("%s links %s", consumer, linked)
			}
		}
	}
}

// A replace line would make go install refuse the module.
func TestTheModuleReplacesNothing(t *testing.T) {
	if strings.Contains(read(t, root, "go.mod"), "\nreplace") {
		t.Error("go.mod has a replace line")
	}
}

// linkedBy leaves out the standard library, and names the module's packages by their folders.
func linkedBy(t *testing.T, pattern string) []string {
	listed := output(t, root, "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", pattern)
	return strings.Fields(strings.ReplaceAll(listed, module+"/", ""))
}

func below(name, folder string) bool { return strings.HasPrefix(name+"/", path.Clean(folder)+"/") }
