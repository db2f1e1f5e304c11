package runners

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/envgen/envgen/cmd/envgen/internal/shellwords"
)

// step is one command of a package's test script, or of a script that it runs.
type step struct {
	shellwords.Call
	// text is the command as it is written.
	text string
	// isLast says that it ends the test script itself, so that the script's arguments go to it.
	isLast bool
	// onlyChecks marks a linter or a check of types, which the tests do not need.
	onlyChecks bool
}

// maxSteps bounds the scripts that are followed, since they may call each other in a ring.
const maxSteps = 100

// testSteps returns what npm test runs, in order.
func (m manifest) testSteps() []step {
	budget := maxSteps
	return m.steps("test", true, &budget)
}

func (m manifest) steps(name string, isOuter bool, budget *int) (steps []step) {
	*budget--
	if *budget < 0 || m.Scripts[name] == "" {
		return nil
	}
	steps = m.steps("pre"+name, false, budget)
	script := m.Scripts[name]
	for _, call := range shellwords.Calls(script) {
		if inner := m.scriptCalledBy(call); inner != "" {
			steps = append(steps, m.steps(inner, false, budget)...)
			continue
		}
		end := call.Words[len(call.Words)-1].End
		steps = append(steps, step{
			Call:       call,
			text:       script[call.Start:end],
			isLast:     isOuter && strings.TrimSpace(script[end:]) == "",
			onlyChecks: checkingScript.MatchString(name) || isCheck(call.Texts()),
		})
	}
	return steps
}

var managers = []string{"npm", "pnpm", "yarn", "bun"}

// scriptCalledBy returns the name of the script that a call such as npm run build only runs, or "".
func (m manifest) scriptCalledBy(call shellwords.Call) string {
	words := slices.DeleteFunc(call.Texts(), func(word string) bool { return word == "-s" || word == "--silent" })
	if len(words) < 2 || len(call.Env) > 0 || !slices.Contains(managers, words[0]) {
		return ""
	}
	name := words[len(words)-1]
	isRun := len(words) == 3 && words[1] == "run" || len(words) == 2 && words[0] != "bun"
	if !isRun || m.Scripts[name] == "" {
		return ""
	}
	return name
}

var (
	checkingScript = regexp.MustCompile(`(^|:)(lint|format|typecheck|check-types)\b`)
	checkers       = strings.Fields(`biome eslint jshint knip oxlint prettier publint semistandard standard
		stylelint tsd tslint xo`)
)

func isCheck(words []string) bool {
	return slices.Contains(checkers, words[0]) || words[0] == "tsc" && slices.Contains(words, "--noEmit")
}

// runs reports whether the step starts the program, by itself or behind another such as c8 or node.
func (s step) runs(program string) bool {
	words := s.Texts()
	if s.onlyChecks || s.doesNothing() {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		isFile := strings.Contains(word, "node_modules/") && strings.TrimSuffix(path.Base(word), path.Ext(word)) == program
		return word == program || isFile
	})
}

func (s step) doesNothing() bool {
	return slices.Contains([]string{"echo", "exit", "true", ":"}, s.Words[0].Text)
}

var watchFlag = regexp.MustCompile(` (watch|--watch(All)?(=true)?|--ui)( |$)`)

// withoutWatching returns the step's text without a flag that would keep it from ever ending.
func (s step) withoutWatching() string { return watchFlag.ReplaceAllString(s.text, "$4") }

// needed returns the text of the steps that prepare for the tests, such as a build.
func needed(steps []step) (texts []string) {
	for _, s := range steps {
		if !s.onlyChecks && !s.doesNothing() {
			texts = append(texts, s.text)
		}
	}
	return texts
}
