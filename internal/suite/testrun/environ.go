package testrun

import (
	"maps"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// WithFullReports sets the variables without which a runner's report leaves tests out. It keeps any
// value that the suite or the environment gives.
func WithFullReports(suite shape.Suite, environ []string) shape.Suite {
	// pytest runs nothing if one file does not load.
	suite = WithFlag(suite, environ, "PYTEST_ADDOPTS", "--continue-on-collection-errors")
	for name, value := range map[string]string{
		// jest-junit leaves out a file that does not load, and the file of every test.
		"JEST_JUNIT_REPORT_TEST_SUITE_ERRORS": "true",
		"JEST_JUNIT_ADD_FILE_ATTRIBUTE":       "true",
		// It also joins a title to its describe blocks with a plain space.
		"JEST_JUNIT_TITLE":              "{classname} > {title}",
		"JEST_JUNIT_ANCESTOR_SEPARATOR": " > ",
	} {
		if Variable(suite, environ, name) == "" {
			suite.Env[name] = value
		}
	}
	return suite
}

// Variable returns the value that the suite's command sees.
func Variable(suite shape.Suite, environ []string, name string) string {
	if value, set := suite.Env[name]; set {
		return value
	}
	for _, pair := range slices.Backward(environ) {
		if value, found := strings.CutPrefix(pair, name+"="); found {
			return value
		}
	}
	return ""
}

// WithFlag adds a flag to a variable from which a runner reads flags. The returned suite has an Env of its own.
func WithFlag(suite shape.Suite, environ []string, name, flag string) shape.Suite {
	env := map[string]string{}
	maps.Copy(env, suite.Env)
	env[name] = strings.TrimSpace(Variable(suite, environ, name) + " " + flag)
	suite.Env = env
	return suite
}
