package hook

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/envelope/shape"
)

// product is how one agent is told about a hook.
type product struct {
	events []string
	// unit is that of a hook's timeout.
	unit   time.Duration
	advice string
}

var products = map[string]product{
	"claude": {[]string{promptSubmit, stop, stopFailure}, time.Second, "merge this into .claude/settings.json"},
	"codex":  {[]string{promptSubmit, stop}, time.Second, "merge this into .codex/hooks.json, then trust it with /hooks: until then Codex skips it"},
	"gemini": {[]string{beforeAgent, afterAgent}, time.Millisecond, "merge this into .gemini/settings.json"},
}

// Agents lists the names that [Settings] takes.
func Agents() []string { return slices.Sorted(maps.Keys(products)) }

// Settings returns the JSON value that makes an agent run program, which is shell text, with args,
// and a sentence on where it goes.
func Settings(agent, program string, args []string, gates []shape.Gate) (settings any, advice string, err error) {
	product, ok := products[agent]
	if !ok {
		return nil, "", fmt.Errorf("there are no settings for %q; the agents are %s", agent, strings.Join(Agents(), ", "))
	}
	for _, arg := range args {
		program += " " + quote(arg)
	}
	type object = map[string]any
	hook := object{"type": "command", "command": program, "timeout": int64(timeout(gates) / product.unit)}
	events := object{}
	for _, event := range product.events {
		events[event] = []object{{"hooks": []object{hook}}}
	}
	return object{"hooks": events}, product.advice, nil
}

// Portable rewrites a path as a [Config] takes it, so that the settings serve every clone. One that
// leaves the checkout becomes absolute.
func Portable(path string) (string, error) {
	top, err := topOf(".")
	if err != nil || path == "" {
		return "", err
	}
	path, err = filepath.Abs(path)
	if relative, noWay := filepath.Rel(top, path); noWay == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path), err
}

// timeout outlasts the gates' commands, since an agent lets a stop through if its hook is late.
func timeout(gates []shape.Gate) time.Duration {
	total := 5 * time.Minute
	for _, gate := range gates {
		if gate.Name == shape.CommandPasses {
			total += cmp.Or(gate.Timeout, shape.DefaultCommandTimeout)
		}
	}
	return total
}

var plainWord = regexp.MustCompile(`^[\w./:=+-]+$`)

// quote makes text one word for a POSIX shell.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
