package runners

import (
	"regexp"
	"strings"
)

func init() {
	registerNode(nodeRunner{name: "node", program: "node", subcommand: "--test", adapt: addNodeReporter})
	registerNode(nodeRunner{name: "node", program: "tsx", subcommand: "--test", adapt: addNodeReporter})
	register(runner{language: "node", rank: 1, find: findLooseNodeTests})
}

var readableReporter = regexp.MustCompile(`--test-reporter[= ](junit|tap)\b`)

// addNodeReporter goes through the environment, since a flag after the script's file names would count
// as one more file.
func addNodeReporter(_ folder, script string, test Way) []Way {
	test.Needs = "Node.js 20 or later, and " + nodeNeeds
	hasReporter := strings.Contains(script, "--test-reporter")
	hasDestination := strings.Contains(script, "--test-reporter-destination")
	if readableReporter.MatchString(script) && !hasDestination {
		return []Way{test}
	}
	options := "--test-reporter=tap"
	if hasReporter { // Node wants a destination for each of several reporters.
		options += " --test-reporter-destination={report}"
	}
	if hasReporter && !hasDestination {
		options += " --test-reporter-destination=stdout"
	}
	if test.Env == nil {
		test.Env = map[string]string{}
	}
	test.Env["NODE_OPTIONS"] = strings.TrimSpace(test.Env["NODE_OPTIONS"] + " " + options)
	return []Way{test}
}

var scriptTestFile = regexp.MustCompile(`[._-]test\.[cm]?[jt]sx?$`)

// hasLooseScriptTests reports whether a package has test files, and no script that runs them.
func hasLooseScriptTests(f folder) bool {
	return f.has("package.json") && len(needed(manifestOf(f).testSteps())) == 0 && f.hasFile(scriptTestFile)
}

func findLooseNodeTests(f folder) []Way {
	if !hasLooseScriptTests(f) || usesBun(f) {
		return nil
	}
	for _, r := range nodeRunners {
		if r.subcommand == "" && manifestOf(f).dependsOn(r.program) {
			return nil
		}
	}
	return []Way{way("node", "Node.js 20 or later", "node", "--test", "--test-reporter=tap")}
}
