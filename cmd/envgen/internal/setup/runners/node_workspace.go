package runners

import (
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"
)

func init() { workspaces["node"] = testedPackages }

// testedPackages returns the packages of a workspace that have tests, each of which becomes a suite.
// It returns the folder itself if that is no workspace, or if one runner there runs all tests.
func testedPackages(f folder) []folder {
	steps := manifestOf(f).testSteps()
	var tested []folder
	if slices.ContainsFunc(steps, startsARunner) {
		if !slices.ContainsFunc(steps, entersPackages) {
			return []folder{f}
		}
		tested = append(tested, f)
	}
	for _, member := range packagesOf(f) {
		if len(needed(manifestOf(member).testSteps())) > 0 {
			tested = append(tested, member)
		}
	}
	if len(tested) == 0 {
		return []folder{f}
	}
	return tested
}

var eachPackage = regexp.MustCompile(
	`\b(lerna|turbo|nx|workspaces|pnpm .*(-r|--recursive|--filter|-F)|npm .*-ws?|bun .*--filter)\b.*\btest\b|` +
		`\btest\b.* (--workspaces?|-ws?|-r|--recursive|--filter)\b`)

// entersPackages reports whether a step runs the test scripts of a workspace's packages.
func entersPackages(s step) bool { return !startsARunner(s) && eachPackage.MatchString(s.text) }

var packageFile = regexp.MustCompile(`^package\.json$`)

// packagesOf returns the packages that a workspace of npm, Yarn, Bun or pnpm lists.
func packagesOf(f folder) (members []folder) {
	globs := workspaceGlobs(f)
	if len(globs) == 0 {
		return nil
	}
	for _, file := range f.files(packageFile, -1) {
		isListed := false
		for _, glob := range globs {
			glob, excludes := strings.CutPrefix(glob, "!")
			if doublestar.MatchUnvalidated(path.Clean(glob), path.Dir(file)) {
				isListed = !excludes
			}
		}
		if isListed && file != "package.json" {
			members = append(members, f.sub(path.Dir(file)))
		}
	}
	return members
}

func workspaceGlobs(f folder) []string {
	// A list that cannot be read names no package.
	var listed struct{ Packages []string }
	_ = yaml.Unmarshal([]byte(f.text("pnpm-workspace.yaml")), &listed)
	if key := manifestOf(f).Workspaces; listed.Packages == nil && json.Unmarshal(key, &listed.Packages) != nil {
		_ = json.Unmarshal(key, &listed)
	}
	return listed.Packages
}

// workspaceBuilds returns the ways to prepare for a package's tests, each as lines of shell. If the
// workspace builds before it tests, a package that uses another gets that build, or it would test stale
// code. Any other package is tried without it first.
func workspaceBuilds(f folder, m manifest) [][]string {
	for up := ".."; filepath.IsLocal(path.Join(f.name, up)); up = path.Join(up, "..") {
		root := f.sub(up)
		if len(workspaceGlobs(root)) == 0 {
			continue
		}
		steps := manifestOf(root).testSteps()
		build := needed(slices.DeleteFunc(steps[:max(slices.IndexFunc(steps, entersPackages), 0)], startsARunner))
		if len(build) == 0 {
			break
		}
		atRoot := []string{"(cd " + up + " && " + strings.Join(build, " && ") + ")"}
		if slices.ContainsFunc(packagesOf(root), func(other folder) bool { return m.dependsOn(manifestOf(other).Name) }) {
			return [][]string{atRoot}
		}
		return [][]string{nil, atRoot}
	}
	return [][]string{nil}
}
