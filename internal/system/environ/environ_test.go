package environ_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/system/environ"
)

func ExampleSeal() {
	env := []string{"PATH=/bin", "PATHEXT=.exe", "LC_ALL=C", "TOKEN=secret", "GIT_DIR=/other", "GIT_AUTHOR_NAME=a"}
	fmt.Println(environ.Clean(environ.Seal(env, []string{"PATH", "LC_*", "GIT_*"})))
	// Output: [PATH=/bin LC_ALL=C GIT_AUTHOR_NAME=a]
}

func TestAnEmptyEnvironmentIsNotNil(t *testing.T) {
	if environ.Seal([]string{"A=1"}, nil) == nil || environ.Clean(nil) == nil {
		t.Error("a command with a nil environment would inherit everything")
	}
}

func TestCheckNames(t *testing.T) {
	if err := environ.CheckNames([]string{"PATH", "LC_*", "ProgramFiles(x86)"}); err != nil {
		t.Error(err)
	}
	for _, name := range []string{"", "A,B", "*_KEY", "A B", "TOKEN=canary"} {
		if err := environ.CheckNames([]string{name}); err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("%q gave %v", name, err)
		}
	}
}
