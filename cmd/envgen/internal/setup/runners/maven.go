package runners

import "strings"

func init() { register(runner{language: "java", rank: 1, find: findMaven}) }

func findMaven(f folder) []Way {
	if !f.has("pom.xml") {
		return nil
	}
	test := way("maven", "Maven on PATH, and tests that Surefire runs", f.wrapper("./mvnw", "mvn"), "-B", "-q", "test")
	test.Report = "**/target/surefire-reports/TEST-*.xml"
	// A failed test would keep the modules that depend on its own from running. The flag also takes the
	// meaning out of the exit status, so a single module goes without it.
	if strings.Contains(f.text("pom.xml"), "<modules>") {
		test.Argv = append(test.Argv, "-Dmaven.test.failure.ignore")
	}
	return []Way{test}
}
