package testgates

import (
	"context"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/envgen/envgen/internal/suite/testfiles"
	"github.com/envgen/envgen/internal/worktree/change"
)

var (
	testSetting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)test|skip|exclude|include|filter|surefire|harness|members|modules?>|` +
			`default\s*=|required-features|runner|enabled`)
	})
	testDependency = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<scope>test</scope>|^\s*test(?:Implementation|RuntimeOnly|CompileOnly)\b`)
	})
)

// touchesTestSettings reports whether a manifest's change may do more to the tests than give them a dependency.
func (s *suite) touchesTestSettings(ctx context.Context, file string) bool {
	added, removed, err := s.set.Lines(ctx, file)
	return err != nil || slices.ContainsFunc(slices.Concat(added, removed), func(line change.Line) bool {
		return testSetting().MatchString(testDependency().ReplaceAllString(line.Text, ""))
	})
}

// onlyDescribesPackage reports whether a file is a package.json whose change leaves the scripts and the
// runners' settings alone.
func (s *suite) onlyDescribesPackage(ctx context.Context, file string) bool {
	return path.Base(file) == "package.json" &&
		testfiles.SameRunnerSettings(read(ctx, s.set.Before, file), read(ctx, s.set.After, file))
}
