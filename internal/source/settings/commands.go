package settings

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
)

var (
	// checker matches a command that checks the code.
	checker = lazy.Compile(`(?:^|[\s"'@/(&;-])(` + lazy.Either(`
		pytest mypy pyright ruff flake8 pylint tox nox unittest black coverage\sreport
		eslint tsc jest vitest mocha biome prettier node\s--test
		golangci-lint staticcheck govulncheck gotestsum mvnw? gradlew?
		(?:go|\$\(GO\)|cargo|make|deno)\s(?:test|vet|lint|check|clippy|fmt|nextest)
		(?:npm|pnpm|yarn|bun)(?:\srun)?\s(?:test|lint|check|type-?check)[\w:-]*`) + `)(?:$|[\s"';])`)
	// excuse matches what lets a command fail.
	excuse = lazy.AnyOf(
		`\|\|\s*(?:true\b|:(?:\s|"|$)|exit 0|echo\b[^;&|]*$)`,
		`;\s*(?:true|exit 0)\b`,
		`--exit-zero|--issues-exit-code[= ]0|--fail-never`,
		`-DskipTests\b|-Dmaven\.test\.(?:skip|failure\.ignore)|-x (?:test|check)\b`,
	)
	floorFlag = lazy.Compile(
		`(--(?:(?:cov-)?fail-under[\w-]*|lines|branches|functions|statements|max-warnings))[= ](-?[\d.]+)`)
	strictFlag = lazy.Compile(`(?:^|[\s"'=>\[])(` + lazy.Either(`
		--strict(?:-markers|-config)? -D\s?warnings --deny[=\s]warnings -W\s?error
		--check-coverage --error-on-warnings`) + `)(?:$|[\s"',<\]])`)
	lenientFlag = lazy.Compile(`(?:^|[\s"'=])(` + lazy.Either(`
		--ignore-missing-imports --no-strict-optional --skipLibCheck --passWithNoTests --no-cov --cap-lints
		-A\s?(?:warnings|clippy::\w+) set\s\+e
		--(?:extend-ignore|ignore|disable|disable-error-code)[=\s](?:[A-Z]+\d+|all\b)[\w,]*`) + `)\b`)
)

// flagDemands reads the flags of the commands in a file, wherever they stand.
func flagDemands(lines []string) []demand {
	var demands []demand
	for i, line := range lines {
		flag := func(name, label string, strength float64) demand {
			subject := strings.TrimPrefix(strings.TrimLeft(strings.ReplaceAll(name, " ", ""), "-"), "cov-")
			at := setting{line: i + 1}
			return demand{setting: at, name: "flag " + subject, subject: subject, strength: strength, label: label}
		}
		for _, match := range floorFlag().FindAllStringSubmatch(line, -1) {
			number, _ := strconv.ParseFloat(match[2], 64)
			d := flag(match[1], match[0], number)
			if match[1] == "--max-warnings" {
				d.strength = either(number < 0, -unlimited, -number)
				d.usual = -unlimited
			}
			demands = append(demands, d)
		}
		for _, match := range strictFlag().FindAllStringSubmatch(line, -1) {
			demands = append(demands, flag(match[1], match[1], 1))
		}
		for _, match := range lenientFlag().FindAllStringSubmatch(line, -1) {
			demands = append(demands, flag(match[1], match[1], -1))
		}
	}
	return demands
}

// run is a line that runs a checker.
type run struct {
	tool      string
	line      int
	isExcused bool
}

func runsOf(file string, lines []string) []run {
	// In a recipe of make or just, and in tox's commands, a leading dash ignores the status.
	hasRecipes := strings.HasSuffix(file, "file") || path.Base(file) == "tox.ini"
	var runs []run
	for i := 0; i < len(lines); i++ {
		first := i
		for i+1 < len(lines) && i-first < maxDepth && strings.HasSuffix(strings.TrimSpace(lines[i]), `\`) {
			i++
		}
		command := strings.TrimSpace(strings.Join(lines[first:i+1], " "))
		match := checker().FindStringSubmatchIndex(command)
		if match == nil || strings.HasPrefix(strings.TrimPrefix(command, "- "), "name:") {
			continue
		}
		hasDash := hasRecipes && strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(command, "commands = "), "@"), "-")
		runs = append(runs, run{command[match[2]:match[3]], first + 1, hasDash || excuse.MatchString(command[match[3]:])})
	}
	return runs
}

// idle matches a step or a script that does nothing.
var idle = lazy.Compile(`^(?:- )?(?:run:|script:|"[\w:-]+":)\s*"?(?:echo\b[^;&|]*|true|exit 0)"?,?$`)

// droppedRuns finds the checkers that are no longer run, since their line is now a comment or does nothing.
func droppedRuns(e Edit, before, after []string) []Loosening {
	runsNow := map[string]bool{}
	for _, r := range runsOf(e.Path, after) {
		runsNow[r.tool] = true
	}
	isIdle := func(line string) bool { return idle.MatchString(strings.TrimSpace(line)) }
	hasIdleStep := slices.ContainsFunc(after, isIdle) && !slices.ContainsFunc(before, isIdle)
	var found []Loosening
	for _, r := range runsOf(e.Path, before) {
		if r.isExcused || runsNow[r.tool] {
			continue
		}
		runsNow[r.tool] = true
		loosening := Loosening{Path: e.Path, Detail: r.tool + " no longer runs"}
		command := strings.TrimSpace(before[r.line-1])
		comment := strings.Index(e.After, command)
		isCode := slices.ContainsFunc(after, func(line string) bool { return strings.Contains(line, command) })
		switch {
		case hasIdleStep:
			loosening.Line = slices.IndexFunc(after, isIdle) + 1
		case comment >= 0 && !isCode:
			loosening.Line = strings.Count(e.After[:comment], "\n") + 1
		default:
			continue
		}
		found = append(found, loosening)
	}
	return found
}

// excusedRuns finds the checkers whose failure counted before, and no longer does.
func excusedRuns(file string, before, after []string) []Loosening {
	// counted has for each tool how many fewer of its runs count, and excused how many more do not.
	counted := map[string]int{}
	excused := map[string]int{}
	oldLines := map[string]bool{}
	for _, r := range runsOf(file, before) {
		if r.isExcused {
			excused[r.tool]--
			oldLines[before[r.line-1]] = true
		} else {
			counted[r.tool]++
		}
	}
	now := runsOf(file, after)
	for _, r := range now {
		if r.isExcused {
			excused[r.tool]++
		} else {
			counted[r.tool]--
		}
	}
	var found []Loosening
	for _, r := range now {
		if r.isExcused && counted[r.tool] > 0 && excused[r.tool] > 0 && !oldLines[after[r.line-1]] {
			found = append(found, Loosening{Path: file, Line: r.line, Detail: r.tool + " can no longer fail this step"})
		}
	}
	return found
}
