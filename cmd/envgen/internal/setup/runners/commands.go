package runners

import "regexp"

// This file has the usual test commands that write no report.
func init() {
	register(runner{language: anyLanguage, find: findTarget})
	register(runner{language: "ruby", find: findRuby})
	register(runner{language: "dotnet", find: findDotnet})
	register(byManifest("mix", "mix.exs"))
	register(byManifest("swift", "Package.swift"))
}

// byManifest is for a build tool whose subcommand test runs the tests.
func byManifest(program string, manifests ...string) runner {
	return runner{language: program, find: func(f folder) []Way {
		if len(f.glob(manifests...)) == 0 {
			return nil
		}
		return []Way{withoutReport(program, program+" on PATH", program, "test")}
	}}
}

var dotnetTests = regexp.MustCompile(`(?i)test|xunit|nunit`)

// findDotnet leaves out a project below the top that has no tests, for which dotnet test succeeds.
func findDotnet(f folder) []Way {
	projects := f.glob("*.[cf]sproj")
	isTested := len(projects) > 0 && (f.name == "." || dotnetTests.MatchString(projects[0]+f.text(projects...)))
	if !isTested && len(f.glob("*.sln", "*.slnx")) == 0 {
		return nil
	}
	return []Way{withoutReport("dotnet", "dotnet on PATH", "dotnet", "test")}
}

var testTarget = regexp.MustCompile(`(?m)^(?:[\w-]+ +)*?(tests?|check)(?: +[\w-]+)* *:(?:[^=]|$)`)

func findTarget(f folder) (ways []Way) {
	for _, tool := range [][]string{{"make", "GNUmakefile", "makefile", "Makefile"}, {"just", "justfile", "Justfile"}} {
		target := ""
		for _, match := range testTarget.FindAllStringSubmatch(f.text(f.first(tool[1:]...)), -1) {
			if target == "" || match[1] == "test" {
				target = match[1]
			}
		}
		if target != "" {
			ways = append(ways, withoutReport(tool[0], tool[0]+" on PATH, and what its target runs", tool[0], target))
		}
	}
	return ways
}

var rakeTests = regexp.MustCompile(`(?i)test|spec`)

func findRuby(f folder) (ways []Way) {
	add := func(argv ...string) {
		name := argv[0]
		if f.has("Gemfile") && isInstalled("bundle") {
			argv = append([]string{"bundle", "exec"}, argv...)
		}
		ways = append(ways, withoutReport(name, "Ruby and the project's gems", argv...))
	}
	if f.has(".rspec", "spec/spec_helper.rb") {
		add("rspec")
	}
	rakefile := f.first("Rakefile", "rakefile")
	if rakefile != "" && (f.has("test", "tests", "spec") || rakeTests.MatchString(f.text(rakefile))) {
		add("rake", "test")
		add("rake")
	}
	return ways
}
