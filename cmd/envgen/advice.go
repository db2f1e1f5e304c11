package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/envgen/envgen/spec"
)

// Cobra gives these mistakes only as text.
var (
	clashingFlags = regexp.MustCompile(`^if any flags in the group .*; \[(.*)\] were all set$`)
	hookCommand   = regexp.MustCompile(`^unknown command "(accept|status|on|off)" for "envgen"`)
)

// withAdvice rewords the errors that a first-time user meets, so that they say what to do.
func withAdvice(err error) error {
	if match := clashingFlags.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("give only one of --%s", strings.ReplaceAll(match[1], " ", " and --"))
	}
	if match := hookCommand.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf(`type "envgen %s" as a prompt to your coding agent, where the hook answers it; `+
			"in a terminal, envgen report --last shows the last verdict", match[1])
	}
	missing, isPathError := errors.AsType[*fs.PathError](err)
	if isPathError && errors.Is(missing, fs.ErrNotExist) && filepath.Base(missing.Path) == spec.DefaultName {
		return fmt.Errorf("%w; name the spec or its folder with --spec, or start one with envgen init", err)
	}
	return err
}
