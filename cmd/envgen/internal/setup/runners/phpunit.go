package runners

import "strings"

func init() { register(runner{language: "php", find: findPHPUnit}) }

func findPHPUnit(f folder) []Way {
	const needs = "PHPUnit and the project's dependencies (composer install)"
	test := way("phpunit", needs, f.wrapper("vendor/bin/phpunit", "phpunit"), "--log-junit", "{report}")
	switch {
	case f.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"):
		return []Way{test}
	case f.has("tests") && strings.Contains(f.text("composer.json"), `"phpunit/phpunit"`):
		test.Argv = append(test.Argv, "tests")
		return []Way{test}
	}
	return nil
}
