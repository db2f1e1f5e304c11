package runners

func init() { register(runner{language: "php", find: findPHPUnit}) }

func findPHPUnit(f folder) []Way {
	if !f.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml") {
		return nil
	}
	const needs = "PHPUnit and the project's dependencies (composer install)"
	return []Way{way("phpunit", needs, f.wrapper("vendor/bin/phpunit", "phpunit"), "--log-junit", "{report}")}
}
