package testcopy

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/internal/worktree/disk"
	"github.com/envgen/envgen/internal/worktree/pattern"
)

// Rebuilt returns those of the ignored folders, and of the given ignored files, in which something that
// tests may load has been written since a time. A copy has them as they are today, whatever code it is
// given. It leaves out the caches, and what the suite builds by itself, as its run between from and to shows.
func (l Listing) Rebuilt(worktree string, files []string, since, from, to time.Time) []string {
	copies, _ := cacheFolder() // With no such folder, there is none to pass over.
	var rebuilt []string
	for _, folder := range slices.Concat(l.wholeFolders(worktree), files) {
		dir := filepath.Join(worktree, folder)
		// With no time to go by, as for a pull request, every build is taken to be of the new code.
		isCandidate := !since.IsZero() || pattern.OutputIn(folder) != ""
		_, isOurs := disk.Relative(string(copies), dir)
		if !isCandidate || isOurs || !MayBeLoaded(folder) || isBuiltOnDemand(dir) {
			continue
		}
		isWritten := false
		_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
			info, err := disk.Lstat(name)
			switch {
			case err != nil:
			case entry.IsDir() && !MayBeLoaded(entry.Name()):
				return fs.SkipDir
			case entry.IsDir() || !MayBeLoaded(entry.Name()):
			case writtenAt(info).After(from) && writtenAt(info).Before(to):
				isWritten = false
				return fs.SkipAll
			case writtenAt(info).After(since):
				isWritten = true
			}
			return nil
		})
		if isWritten {
			rebuilt = append(rebuilt, folder)
		}
	}
	return rebuilt
}

// isBuiltOnDemand reports whether a folder belongs to a tool that brings it up to date before it runs tests.
func isBuiltOnDemand(dir string) bool {
	if disk.Exists(filepath.Join(dir, "CACHEDIR.TAG")) || isPythonEnvironment(dir) {
		return true
	}
	manifests := map[string]string{"target": "pom.xml", "build": "build.gradle*", "bin": "*.??proj", "obj": "*.??proj"}
	beside, _ := fs.Glob(os.DirFS(filepath.Dir(dir)), manifests[filepath.Base(dir)]) // The patterns are valid.
	return len(beside) > 0
}

// What runs, servers and editors leave behind is no part of the code.
var (
	leftoverExtensions = strings.Fields(".log .xml .out .prof .lcov .tmp .swp .pid .db .sqlite .sqlite3")
	leftoverNames      = strings.Fields("log logs tmp temp reports test-results .idea .vscode .claude .codex .gemini")
)

// MayBeLoaded reports whether an ignored path may be code or settings, and is no cache, log or report.
func MayBeLoaded(name string) bool {
	isLeftover := func(part string) bool {
		return slices.Contains(leftoverNames, part) || strings.HasPrefix(strings.TrimPrefix(part, "."), "coverage")
	}
	return pattern.CacheIn(name) == "" && !slices.Contains(leftoverExtensions, path.Ext(name)) &&
		!slices.ContainsFunc(strings.Split(name, "/"), isLeftover)
}
