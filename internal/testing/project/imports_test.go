package project

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The two columns of docs/architecture.md, from the top down. Each ends in the layers that they share.
var (
	shared  = []string{"internal/source", "internal/suite/testfiles", "internal/worktree/change", "internal/worktree/lines", "internal/command", "internal/gatespec", "internal/evidence", "internal/secret", "runtime/trace", "runtime/agent", "templates", "runtime/envelope", "internal/system"}
	writing = slices.Concat([]string{"spec/diff", "generator", "internal/release", "spec", "internal/release/migration", "internal/release/frozen", "internal/gocode", "internal/contract"}, shared)
	running = slices.Concat([]string{"runtime/loop", "gates", "internal/suite", "internal/worktree", "internal/state", "internal/git"}, shared)
)

// layerOf returns the narrowest layer that holds a package, or "".
func layerOf(name string) (layer string) {
	for _, folder := range slices.Concat(writing, running) {
		if below(name, folder) && len(folder) > len(layer) {
			layer = folder
		}
	}
	return layer
}

// imports returns what each of the module's packages imports of the module, tests aside.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(output(t, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		names := slices.DeleteFunc(strings.Fields(line), func(name string) bool { return !below(name, module) })
		for i := range names {
			names[i] = strings.TrimPrefix(names[i], module+"/")
		}
		all[names[0]] = names[1:]
	}
	return all
}

func TestImportsPointDown(t *testing.T) {
	for name, imported := range imports(t) {
		from := layerOf(name)
		if onTop := []string{"cmd", "examples", "gen", "internal/cmd", "internal/testing"}; from == "" {
			if !slices.ContainsFunc(onTop, func(folder string) bool { return below(name, folder) }) {
				t.Errorf("%s is in no layer", name)
			}
			continue
		}
		for _, other := range imported {
			pointsDown := func(column []string) bool {
				at := slices.Index(column, from)
				return at >= 0 && slices.Contains(column[at:], layerOf(other))
			}
			if !pointsDown(writing) && !pointsDown(running) {
				t.Errorf("%s imports %s, which is not below it", name, other)
			}
		}
	}
}

// A program that runs phases pays for no more than these, and for no network code.
func TestTheRuntimeStaysLight(t *testing.T) {
	for folder, allowed := range map[string][]string{
		"runtime/agent": {"golang.org/x/sys"},
		"runtime/loop": {
			"golang.org/x/sys", "golang.org/x/sync", "golang.org/x/text",
			"github.com/bmatcuk/doublestar", "github.com/gofrs/flock", "github.com/rogpeppe/go-internal",
		},
	} {
		for name := range strings.FieldsSeq(output(t, "go", "list", "-deps", "./"+folder)) {
			first, _, _ := strings.Cut(name, "/")
			isForeign := strings.Contains(first, ".") && !below(name, module)
			if name == "net" || name == "net/http" || isForeign && !slices.ContainsFunc(allowed, func(other string) bool { return below(name, other) }) {
				t.Errorf("%s links %s", folder, name)
			}
		}
	}
}

func TestOnePackageRunsGit(t *testing.T) {
	runsGit := regexp.MustCompile(`exec\.(Command|LookPath)\w*\((\w+, )?"git"`)
	for name := range imports(t) {
		files, err := filepath.Glob(filepath.Join(root, name, "*.go"))
		must(t, err)
		for _, file := range files {
			isProduct := !strings.HasSuffix(file, "_test.go") && !below(name, "examples") && !below(name, "internal/testing")
			if isProduct && name != "internal/git/gitrepo" && runsGit.MatchString(read(t, ".", file)) {
				t.Errorf("%s runs git", file)
			}
		}
	}
}

func TestLoadingASpecLinksNoRunner(t *testing.T) {
	runners := []string{"gates", "internal/command", "internal/suite", "internal/source", "internal/suite/testfiles", "internal/system/proc", "internal/git"}
	for _, linked := range linkedBy(t, "./spec") {
		if slices.ContainsFunc(runners, func(folder string) bool { return below(linked, folder) }) {
			t.Errorf("spec links %s", linked)
		}
	}
}

func TestOnlyGogitLinksGoGit(t *testing.T) {
	for _, folder := range []string{"spec", "generator", "gates"} {
		if slices.ContainsFunc(linkedBy(t, "./"+folder), func(name string) bool { return below(name, "github.com/go-git") }) {
			t.Errorf("%s links go-git", folder)
		}
	}
}

func TestParsingLinksOnlyTheEnvelopeRuntime(t *testing.T) {
	for _, consumer := range []string{"gen/code", "gen/phases", "gen/workflow", "gen/dispatch", "testdata/golden/features"} {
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
	listed := output(t, "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", pattern)
	return strings.Fields(strings.ReplaceAll(listed, module+"/", ""))
}

func below(name, folder string) bool { return strings.HasPrefix(name+"/", path.Clean(folder)+"/") }
