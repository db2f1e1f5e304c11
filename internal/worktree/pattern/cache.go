package pattern

import (
	"path"
	"slices"
	"strings"
)

// cacheNames are the files and folders that tools make for themselves and can make again. Folders
// such as build and target are not among them, since people also keep work under those names.
var cacheNames = setOf(`
	__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv venv .eggs __pypackages__
	.ipynb_checkpoints .coverage htmlcov .pytype .pyre
	node_modules bower_components .pnpm-store .npm .parcel-cache .turbo .next .nuxt .svelte-kit .vite .angular
	.nyc_output .eslintcache .stylelintcache .sass-cache
	vendor site-packages Pods
	.cache .gradle .terraform .dart_tool .zig-cache .direnv .DS_Store Thumbs.db`)

// outputNames are the folders that builds write to.
var outputNames = setOf("build _build dist out target obj coverage")

var cacheExtensions = setOf(".pyc .pyo .egg-info .tsbuildinfo")

// outputExtensions are those of the files that compilers leave beside the sources, and that running
// programs make and remove again.
var outputExtensions = setOf(`
	.o .a .so .dylib .dll .exe .obj .lib .pdb .lo .la .d .gcda .gcno .class .beam .elc .test .out .prof .map
	.swp .swo .tmp .pid .lock`)

// sideFileEndings end the names of the files that SQLite keeps beside a database while it is open.
var sideFileEndings = []string{"-journal", "-wal", "-shm"}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// CacheIn returns the first part of a path that is a tool's cache or a folder of dependencies, or "".
func CacheIn(name string) string {
	for part := range strings.SplitSeq(name, "/") {
		if cacheNames[part] || cacheExtensions[path.Ext(part)] {
			return part
		}
	}
	return ""
}

// OutputIn returns the first part of a folder's path that is named as a build's output is, or "".
func OutputIn(folder string) string {
	for part := range strings.SplitSeq(folder, "/") {
		if outputNames[part] {
			return part
		}
	}
	return ""
}

// IsOutput reports whether a file is named, or lies in a folder that is named, as what tools can make again.
func IsOutput(name string) bool {
	isSideFile := slices.ContainsFunc(sideFileEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	return isSideFile || outputExtensions[path.Ext(name)] || OutputIn(path.Dir(name)) != ""
}
