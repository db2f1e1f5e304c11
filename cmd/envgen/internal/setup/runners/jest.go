package runners

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

var jest = nodeRunner{
	name:    "jest",
	program: "jest",
	args:    []string{"--ci", "--reporters=default", "--reporters=jest-junit"},
	env:     map[string]string{"JEST_JUNIT_OUTPUT_FILE": "{report}"},
	adapt: func(f folder, _ string, test Way) []Way {
		if hasJestJUnit(f) {
			return []Way{test}
		}
		for i, arg := range test.Argv {
			test.Argv[i] = strings.ReplaceAll(arg, "--reporters=jest-junit", "")
		}
		test.Argv = slices.DeleteFunc(test.Argv, func(arg string) bool { return arg == "" })
		delete(test.Env, "JEST_JUNIT_OUTPUT_FILE")
		test.Report = shape.NoReport
		test.Advice = "Jest writes a report only with jest-junit. Install that, and set up again, to have each test checked."
		return []Way{test}
	},
}

func init() { registerNode(jest) }

func hasJestJUnit(f folder) bool {
	return manifestOf(f).dependsOn("jest-junit") || f.above("node_modules/jest-junit") != ""
}
