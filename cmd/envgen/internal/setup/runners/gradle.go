package runners

func init() { register(runner{language: "java", rank: 2, find: findGradle}) }

func findGradle(f folder) []Way {
	if !f.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts") {
		return nil
	}
	// Without cleanTest, a task that is up to date writes no report. A daemon would not outlive the run.
	test := way("gradle", "a JDK, and ./gradlew or Gradle on PATH", f.wrapper("./gradlew", "gradle"),
		"cleanTest", "test", "--continue", "--no-daemon", "--console=plain")
	test.Report = "**/build/test-results/**/TEST-*.xml"
	return []Way{test}
}
