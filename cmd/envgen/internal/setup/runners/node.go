package runners

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/shellwords"
)

// This file has what JavaScript's runners share.

const nodeNeeds = "the project's dependencies in node_modules"

// manifest is what is read of a package.json.
type manifest struct {
	Name            string
	Scripts         map[string]string
	Dependencies    map[string]any
	DevDependencies map[string]any
	Workspaces      json.RawMessage
}

// manifestOf returns what can be read of a folder's package.json.
func manifestOf(f folder) (m manifest) {
	_ = json.Unmarshal([]byte(f.text("package.json")), &m) // A key of another type leaves the others in use.
	return m
}

func (m manifest) dependsOn(name string) bool {
	return m.Dependencies[name] != nil || m.DevDependencies[name] != nil
}

// nodeRunner is a runner that a package's test script may start.
type nodeRunner struct {
	// name is the suite's, and program the runner's own and its package's.
	name, program string
	// subcommand, if set, has to be among the words too.
	subcommand string
	// args and env make it write a report.
	args []string
	env  map[string]string
	// adapt, if set, has the last word. Script is the command that starts the runner.
	adapt func(f folder, script string, way Way) []Way
}

var nodeRunners []nodeRunner

func registerNode(r nodeRunner) {
	nodeRunners = append(nodeRunners, r)
	register(runner{language: "node", rank: 1, find: r.find})
}

func (r nodeRunner) isStartedBy(s step) bool {
	return s.runs(r.program) && (r.subcommand == "" || slices.Contains(s.Texts(), r.subcommand))
}

// startsARunner reports whether a step starts any runner that is known.
func startsARunner(s step) bool {
	return slices.ContainsFunc(nodeRunners, func(r nodeRunner) bool { return r.isStartedBy(s) })
}

func (r nodeRunner) find(f folder) (ways []Way) {
	m := manifestOf(f)
	steps := m.testSteps()
	at := slices.IndexFunc(steps, r.isStartedBy)
	if at < 0 {
		// The test script knows best, since a project may depend on a runner that it has left behind.
		if slices.ContainsFunc(steps, startsARunner) || r.subcommand != "" || !m.dependsOn(r.program) {
			return nil
		}
		steps = []step{{Call: shellwords.Calls(r.program)[0], text: r.program}}
		at = 0
	}
	// A report of the first would leave the other runs unchecked, so such a script is taken as a whole.
	if len(slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !startsARunner(s) })) > 1 {
		return nil
	}
	for _, build := range workspaceBuilds(f, m) {
		test := way(r.name, nodeNeeds)
		test.Env = maps.Clone(r.env)
		r.command(&test, f, build, steps[:at], steps[at])
		if r.adapt == nil {
			ways = append(ways, test)
		} else {
			ways = append(ways, r.adapt(f, steps[at].text, test)...)
		}
	}
	return ways
}

// command starts the runner as the test script does: with its flags and variables, and after its
// builds. It leaves the script's linters out, since a line that is too long is no failed test.
func (r nodeRunner) command(test *Way, f folder, build []string, before []step, own step) {
	preparation := slices.Concat(build, needed(before))
	text := own.withoutWatching()
	runsAsItIs := len(build) == 0 && len(preparation) == len(before) && text == own.text && !hasPosttest(f)
	switch {
	case runsAsItIs && own.isLast:
		test.Argv = append(testScript(f, len(r.args) > 0), r.args...)
	case len(preparation) == 0 && !strings.ContainsAny(text, "*?$`\\~") && f.above(".pnp.cjs") == "":
		call := shellwords.Calls(text)[0]
		test.Argv = append(call.Texts(), r.args...)
		test.Argv[0] = r.locate(f, test.Argv[0])
		maps.Copy(call.Env, test.Env)
		test.Env = call.Env
	default:
		for _, arg := range r.args {
			if strings.Contains(arg, "{report}") {
				arg = `"` + arg + `"` // The path may have spaces.
			}
			text += " " + arg
		}
		test.Argv = append(packageShell(f), strings.Join(append(preparation, text), " && "))
	}
}

// locate returns the path of a program that a script names. The runner is the package's own even if it
// is not installed yet, but node and bun need not be.
func (r nodeRunner) locate(f folder, program string) string {
	installed := "node_modules/.bin/" + program
	if program == r.program && r.subcommand == "" {
		return cmp.Or(f.above(installed), installed)
	}
	return cmp.Or(f.above(installed), program)
}

func hasPosttest(f folder) bool { return manifestOf(f).Scripts["posttest"] != "" }

// manager returns the project's package manager, if it is installed, and else npm.
func manager(f folder) string {
	for _, own := range []struct{ program, lock string }{
		{"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock"}, {"bun", "bun.lockb"},
	} {
		if f.above(own.lock) != "" && isInstalled(own.program) {
			return own.program
		}
	}
	return "npm"
}

// testScript returns the command that runs the package's test script.
func testScript(f folder, takesArguments bool) []string {
	switch name := manager(f); {
	case name == "bun":
		return []string{"bun", "run", "test"}
	case name == "npm" && takesArguments:
		return []string{"npm", "test", "--"}
	default:
		return []string{name, "test"}
	}
}

// packageShell returns the command that runs a line of shell with the package's programs on PATH.
func packageShell(f folder) []string {
	if f.above(".pnp.cjs") != "" {
		return []string{"yarn", "exec"}
	}
	return []string{"npm", "exec", "--call"}
}

func init() { register(runner{language: "node", rank: 2, find: findTestScript}) }

// findTestScript takes any test script by its exit status, unless it only says that there are no tests.
func findTestScript(f folder) []Way {
	steps := manifestOf(f).testSteps()
	watches := slices.ContainsFunc(steps, func(s step) bool { return s.withoutWatching() != s.text })
	if len(needed(steps)) == 0 || watches {
		return nil
	}
	argv := testScript(f, false)
	return []Way{withoutReport(argv[0], nodeNeeds, argv...)}
}
