package settings

import (
	"path"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/syntax"
)

// demand is what a setting asks of the code.
type demand struct {
	setting
	// name tells the demand from others of its file. subject does so across files, so it has no path.
	name, subject string
	// strength is higher the more is asked. It is above usual if the setting tightens a check.
	strength, usual float64
	// label is how a message shows the setting.
	label string
}

// The keys of settings, as paths have them.
var (
	// checkPlace matches the parts of a project's file that are about checks.
	checkPlace = lazy.Compile(lazy.Either(`
		lint mypy pyright ruff flake8 pycodestyle pydocstyle \bty\b compileroptions typescript
		cover nyc c8 jacoco pytest jest \btest surefire failsafe skiptests
		checkstyle pmd spotbugs failonwarning warningsaserrors`))

	// floor matches a number that must be reached, as shareOf does in a place that shareIn matches.
	floor   = lazy.Whole(`(?:cov-)?fail-?under\S* min(?:imum)?-?coverage minimum`)
	shareOf = lazy.Whole(`lines branches functions statements target total package file`)
	shareIn = lazy.Compile(`threshold|coverage|nyc|c8`)
	ceiling = lazy.Whole(`max-?warnings maxallowedviolations maxerrors max-complexity`)

	// tightener matches a switch that asks for more if it is on, and loosener one that asks for less.
	tightener = lazy.Whole(`
		strict[\w-]* alwaysstrict noimplicit\w+ nounused\w+ nounchecked\w+ nofallthrough\w+ noemitonerror checkjs
		exactoptional\w+ useunknown\w+ disallow-\S+ warn-\S+ check-untyped-defs no-implicit-\S+
		xfail-strict forbidonly check-?coverage enable-all
		fails?on(?:errors?|violation|warnings?) fail-ci-if-error haltonfailure (?:all)?warningsaserrors`)
	loosener = lazy.Whole(`
		ignore-errors ignore-missing-imports allow-(?:untyped|incomplete|any)\S*
		skiplibcheck suppress\w+errors nocheck allowunreachablecode ignorebuilderrors ignoreduringbuilds
		passwithnotests dangerouslyignoreunhandlederrors informational disable-all exit-zero ignore-outcome
		skiptests (?:[\w.]+\.)?skip (?:maven\.test\.|test)failure\.?ignore (?:is)?ignorefailures`)
	// onlyIfOff matches a linter's switches that are on unless they are turned off.
	onlyIfOff = lazy.Whole(`enabled? recommended tests`)
	mayFail   = lazy.Whole(`continue-?on-?error allow-failure soft-fail ignore-error`)

	// These match lists of rules or files, and rulesIn a place where each rule has a level.
	rulesOn  = lazy.Whole(`(?:extend-)?select enable enable-error-code`)
	rulesOff = lazy.Whole(`
		(?:extend-)?(?:per-file-)?ignores? disable disable-error-code disabled-checks exclude-lines exclude-also`)
	filesOff = lazy.Whole(`omit (?:extend-)?exclude\S* ignores? \w*ignorepatterns paths skip-files`)
	rulesIn  = lazy.AnyOf(`(?:^|\.)(?:rules|lints)\.`, `(?:^|\.)(?:report\w+|typecheckingmode|severity)$`)

	// ruleName matches E501, no-member or arg-type, and no path.
	ruleName = lazy.Compile(`^[\w:@ -]+$`)
	// sourceFile matches one file of code, or all of them. toolSource matches those that are usual to leave out.
	sourceFile = lazy.Whole(`(?:\*\*?/)?[\w/.<>-]*\w\\?\.(?:go|py|[jt]sx?|rs|java)\$? (?:src/?)?(?:\*\*/)?\*{0,2}`)
	toolSource = lazy.Compile(`(?i)test|spec|config|setup|bench|\.d\.ts|gen|version|__main__|index|types`)
)

// needlessLinters are those that golangci-lint has retired or merged into others. Each upgrade drops some from a list.
var needlessLinters = syntax.WordsOf(`
	deadcode execinquery exhaustivestruct exportloopref gas goerr113 golint gomnd gosimple ifshort interfacer
	maligned megacheck nosnakecase scopelint structcheck stylecheck tenv typecheck varcheck vet vetshadow`)

// levels ranks what a linter does about a rule.
var levels = map[string]float64{
	"off": 0, "0": 0, "allow": 0, "none": 0, "false": 0, "ignore": 0,
	"warn": 1, "warning": 1, "1": 1, "info": 1, "information": 1, "basic": 1, "standard": 1.5,
	"error": 2, "2": 2, "deny": 2, "forbid": 2, "true": 2, "strict": 2,
}

func isLevel(value string) bool {
	_, known := levels[value]
	return known
}

// demandOf says what a setting asks for, if it is about a check.
func demandOf(file string, s setting) (demand, bool) {
	key := s.key()
	place := s.place()
	value := strings.ToLower(s.value)
	d := demand{setting: s, name: place, subject: key, label: key + " = " + s.value}
	isTool := toolFile.MatchString(path.Base(file))
	isScript := scriptFile.MatchString(file)
	number, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
	isNumber := err == nil
	isOn := value == "true" || value == "yes" || value == "on" || value == "1"
	isOff := value == "false" || value == "no" || value == "off" || value == "0"
	switch {
	case isScript:
		return stepDemand(d, isOn, isOff)
	case !isTool && !checkPlace.MatchString(place):
		return d, false
	case rulesIn.MatchString(place) && isLevel(value) && isRule(s.path):
		// A rule that is not named has its preset's level, which is unknown. Only turning it off is sure to ask less.
		d.subject = strings.TrimSuffix(strings.Join(s.path[max(0, len(s.path)-2):], "."), ".level")
		d.strength = levels[value]
		d.usual = min(levels["warn"], max(d.strength, 0.5))
	case isNumber && (floor.MatchString(key) || shareOf.MatchString(key) && shareIn.MatchString(file+place)):
		d.strength = number
	case isNumber && ceiling.MatchString(key):
		d.strength = -number
		d.usual = -unlimited
	case key == "filterwarnings" && value == "error":
		d.strength = 1
	case tightener.MatchString(key) && (isOn || isOff):
		d.strength = either(isOn, 1, -1)
	case onlyIfOff.MatchString(key) && isOff && strings.Contains(file+place, "lint"), key == "issues-exit-code" && isOff:
		d.strength = -1
	case key == "default" && value == "none":
		// This is the newer spelling of the same switch.
		d.subject = "disable-all"
		d.strength = -1
	case loosener.MatchString(key) && isOn, key == "follow-imports" && value == "skip":
		d.strength = -1
	default:
		return listDemand(d)
	}
	return d, true
}

// unlimited is the ceiling where none is set.
const unlimited = 1e18

// isRule tells a rule from one of its options, which lie deeper.
func isRule(keys []string) bool {
	for i, key := range keys {
		if key == "rules" || key == "lints" {
			depth := len(keys) - 1 - i
			isGrouped := key == "lints" || biomeGroup.MatchString(keys[min(i+1, len(keys)-1)])
			return depth == 1 || isGrouped && (depth == 2 || keys[len(keys)-1] == "level")
		}
	}
	return true
}

var biomeGroup = lazy.Whole(`a11y complexity correctness nursery performance security style suspicious`)

// listDemand reads an element of a list of rules or files.
func listDemand(d demand) (demand, bool) {
	key := d.key()
	if strings.Contains(d.place(), "per-file-ignores") {
		// The rule counts and its files do not, since they are written in many ways and get renamed.
		key = "per-file-ignores"
		d.name = key
		d.value = strings.TrimSpace(d.value[strings.LastIndexByte(d.value, ':')+1:])
	}
	d.name += "=" + d.value
	d.label = d.value + " under " + key
	switch {
	case rulesOn.MatchString(key) && ruleName.MatchString(d.value) && !needlessLinters[d.value]:
		d.subject = "on " + d.value
		d.strength = 1
	case rulesOff.MatchString(key) && ruleName.MatchString(d.value) && !isPathList(d),
		key == "checks" && strings.HasPrefix(d.value, "-"),
		key == "linters" && strings.Contains(d.place(), "exclu"),
		filesOff.MatchString(key) && d.value != "" && sourceFile.MatchString(d.value) && !toolSource.MatchString(d.value):
		d.subject = "off " + d.value
		d.strength = -1
	default:
		return d, false
	}
	return d, true
}

// isPathList reports the keys that name rules for some tools and folders for others.
func isPathList(d demand) bool {
	isRuleCode := strings.ToUpper(d.value) == d.value
	return (d.key() == "ignore" || d.key() == "ignores") && !isRuleCode
}

// stepDemand reads a setting of a step or a job in CI.
func stepDemand(d demand, isOn, isOff bool) (demand, bool) {
	if d.step != nil {
		d.name += " of " + strings.Join(d.step.marks, " ")
	}
	switch {
	case mayFail.MatchString(d.key()) && isOn:
		d.strength = -1
	case (d.key() == "if" || d.key() == "when") && (strings.Trim(d.value, "${} ") == "false" || d.value == "never"):
		d.strength = -1
	case d.key() == "fail-ci-if-error" && (isOn || isOff):
		d.name = d.key()
		d.strength = either(isOn, 1, 0)
	default:
		return d, false
	}
	return d, true
}

func either(condition bool, then, otherwise float64) float64 {
	if condition {
		return then
	}
	return otherwise
}
