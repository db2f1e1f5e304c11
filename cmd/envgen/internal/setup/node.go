package setup

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// manifest is what setup reads of a package.json.
type manifest struct {
	Scripts         struct{ Test string }
	Dependencies    map[string]any
	DevDependencies map[string]any
}

func (m manifest) dependsOn(name string) bool {
	return m.Dependencies[name] != nil || m.DevDependencies[name] != nil
}

// runs reports whether the test script has the program among its words.
func (m manifest) runs(program string) bool {
	return regexp.MustCompile(`(^|[\s/])` + program + `(\.m?js)?(\s|$)`).MatchString(m.Scripts.Test)
}

// command returns the runner with its arguments. It goes through the test script, and so keeps the
// script's own flags and variables, if the script is one call of that runner.
func (m manifest) command(runner string, args ...string) []string {
	if m.runs(runner) && !strings.ContainsAny(m.Scripts.Test, "&|;>") && !strings.Contains(m.Scripts.Test, "watch") {
		return slices.Concat([]string{"npm", "test", "--"}, args)
	}
	return slices.Concat([]string{"node_modules/.bin/" + runner}, args)
}

var nodeTest = regexp.MustCompile(`[._-]test\.[cm]?[jt]s$`)

func findNode(dir string) *found {
	var m manifest
	if json.Unmarshal([]byte(textOf(dir, "package.json")), &m) != nil {
		return nil
	}
	// The test script knows best, since a project may depend on a runner that it has left behind.
	switch {
	case m.runs("--test"):
		return nodeSuite(m.Scripts.Test)
	case m.runs("vitest"), !m.runs("jest") && m.dependsOn("vitest"):
		return &found{
			Suite: shape.Suite{Name: "vitest", Argv: m.command("vitest", "--run", "--reporter=junit", "--outputFile={report}")},
			needs: "the project's dependencies in node_modules",
		}
	case m.runs("jest"), m.dependsOn("jest"):
		return &found{
			Suite:   shape.Suite{Name: "jest", Argv: m.command("jest", "--ci", "--reporters=default", "--reporters=jest-junit"), Env: map[string]string{"JEST_JUNIT_OUTPUT_FILE": "{report}"}},
			needs:   "the project's dependencies in node_modules, with jest-junit (npm install --save-dev jest-junit)",
			lacking: !m.dependsOn("jest-junit") && !exists(dir, "node_modules/jest-junit"),
		}
	case (m.Scripts.Test == "" || strings.Contains(m.Scripts.Test, "no test specified")) && hasFile(dir, nodeTest):
		return &found{Suite: shape.Suite{Name: "node", Argv: []string{"node", "--test", "--test-reporter=tap"}}, needs: "Node.js 20 or later"}
	}
	return nil
}

var readableReporter = regexp.MustCompile(`--test-reporter[= ](junit|tap)\b`)

// nodeSuite runs a script of node --test. A flag after the script's file names would count as one
// more file, so a reporter is added through the environment.
func nodeSuite(script string) *found {
	suite := &found{Suite: shape.Suite{Name: "node", Argv: []string{"npm", "test"}}, needs: "Node.js 20 or later, and the project's dependencies"}
	hasReporter, hasDestination := strings.Contains(script, "--test-reporter"), strings.Contains(script, "--test-reporter-destination")
	if readableReporter.MatchString(script) && !hasDestination {
		return suite
	}
	options := "--test-reporter=tap"
	if hasReporter { // Node wants a destination for each of several reporters.
		options += " --test-reporter-destination={report}"
	}
	if hasReporter && !hasDestination {
		options += " --test-reporter-destination=stdout"
	}
	suite.Env = map[string]string{"NODE_OPTIONS": options}
	return suite
}
