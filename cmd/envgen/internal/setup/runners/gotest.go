package runners

import (
	"go/version"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

func init() {
	register(runner{language: "go", find: findGo})
	workspaces["go"] = goModules
}

var (
	goTestFile = regexp.MustCompile(`_test\.go$`)
	goModFile  = regexp.MustCompile(`^go\.mod$`)
)

func findGo(f folder) []Way {
	if !f.has("go.mod", "go.work") || !f.hasFile(goTestFile) {
		return nil
	}
	test := way("go", "Go on PATH, and the module's dependencies", "go", "test", "-json")
	modules, goVersion := goWorkspace(f)
	switch {
	case len(modules) > 0 && version.Compare("go"+goVersion, "go1.25") >= 0:
		test.Argv = append(test.Argv, "work")
	case len(modules) > 0:
		for _, module := range modules {
			test.Argv = append(test.Argv, "./"+path.Join(module, "..."))
		}
	case !hasOwnGoTests(f):
		return nil
	default:
		test.Argv = append(test.Argv, "./...")
		if isOutsideWorkspace(f) {
			test.Env = map[string]string{"GOWORK": "off"}
		}
	}
	return []Way{test}
}

// goWorkspace returns the modules within the folder that its go.work uses, and the Go that it asks for.
func goWorkspace(f folder) (modules []string, goVersion string) {
	work, err := modfile.ParseWork("go.work", []byte(f.text("go.work")), nil)
	if err != nil {
		return nil, ""
	}
	isInside := true
	for _, use := range work.Use {
		if filepath.IsLocal(use.Path) {
			modules = append(modules, path.Clean(filepath.ToSlash(use.Path)))
		} else {
			isInside = false
		}
	}
	// The pattern "work" would also run the tests of a module that is not the project's.
	if work.Go != nil && isInside {
		goVersion = work.Go.Version
	}
	return modules, goVersion
}

// isOutsideWorkspace reports whether a go.work above a module leaves it out, so that Go refuses to test it.
func isOutsideWorkspace(f folder) bool {
	file := f.above("go.work")
	if file == "" {
		return false
	}
	workspace := f.sub(path.Dir(file))
	modules, _ := goWorkspace(workspace)
	return !slices.ContainsFunc(modules, func(module string) bool { return workspace.sub(module) == f })
}

// goModules returns the folder and the modules below it that its own go test does not reach.
func goModules(f folder) []folder {
	parts := []folder{f}
	if !f.has("go.mod", "go.work") {
		return parts
	}
	used, _ := goWorkspace(f)
	for _, module := range nestedModules(f) {
		if !slices.Contains(used, module) {
			parts = append(parts, f.sub(module))
		}
	}
	return parts
}

func nestedModules(f folder) (modules []string) {
	for _, file := range f.files(goModFile, -1) {
		if file != "go.mod" {
			modules = append(modules, path.Dir(file))
		}
	}
	return modules
}

// hasOwnGoTests reports whether a module has a test file that is not a nested module's.
func hasOwnGoTests(f folder) bool {
	nested := nestedModules(f)
	return slices.ContainsFunc(f.files(goTestFile, -1), func(file string) bool {
		return !slices.ContainsFunc(nested, func(module string) bool { return strings.HasPrefix(file, module+"/") })
	})
}
