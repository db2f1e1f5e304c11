package spec

import (
	"fmt"
	"strconv"
	"time"

	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/syntax"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// readOption reads the value of one of a gate's options, by the option's type.
func (l *loader) readOption(g *parsedGate, o gate.Option, n *node) {
	var value any
	switch o.Type {
	case gate.Flag:
		value = l.boolean(n)
	case gate.Text, gate.SuiteName:
		value, _ = l.text(n)
	case gate.Folder:
		value = l.folder(n)
	case gate.Argv, gate.Patterns:
		value = l.texts(n)
	case gate.Variables:
		value = l.variables(n)
	case gate.Duration:
		value = l.duration(n)
	case gate.Field:
		value = l.fieldPath(n)
	case gate.Test:
		g.tests[o.Name] = l.optionTest(o, n)
		return
	}
	gate.Set(&g.Gate, o.Name, value)
}

func (l *loader) texts(n *node) (texts []string) {
	for _, item := range l.items(n) {
		text, _ := l.text(item)
		texts = append(texts, text)
	}
	return texts
}

// lacksCommand reports an argv that is absent or names no program. Its other mistakes have their own reports.
func lacksCommand(argv *node) bool {
	return argv == nil || argv.Kind == yamltree.List && (len(argv.Items) == 0 || argv.Items[0].Style == yamltree.Quoted && argv.Items[0].Text == "")
}

func (l *loader) folder(n *node) string {
	folder, _ := l.text(n)
	if err := gate.CheckFolder(folder); err != nil {
		l.report(at(n), "bad_value", "%v", err)
	}
	return folder
}

func (l *loader) variables(n *node) map[string]string {
	entries, _ := l.entries(n, "env")
	if len(entries) == 0 {
		return nil
	}
	variables := make(map[string]string, len(entries))
	for _, e := range entries {
		if err := gate.CheckVariable(e.Key.Text); err != nil {
			l.report(at(e.Key), "bad_name", "%v", err)
			continue
		}
		variables[e.Key.Text], _ = l.text(e.Value)
	}
	return variables
}

func (l *loader) duration(n *node) time.Duration {
	text, ok := l.text(n)
	if !ok {
		return 0
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		d := l.mismatch(n, "timeout", "a time such as 90s or 5m")
		if seconds, _ := strconv.ParseFloat(text, 64); seconds > 0 {
			d.hint("did you mean %ss?", text)
		}
	}
	return duration
}

func (l *loader) fieldPath(n *node) shape.Path {
	text, ok := l.text(n)
	path, err := shape.ParsePath(text)
	if ok && err != nil {
		l.report(at(n), "bad_gate", "%s is not a path", quote(text)).hint("write one such as report or files[].path")
	}
	return path
}

// optionTest reads a test. Where the option allows it, that may be none, or only the name of a field.
func (l *loader) optionTest(o gate.Option, n *node) *parsedTest {
	parsed := shorthandTest(o, n)
	if parsed == nil {
		parsed = l.parseTest(n)
	}
	if test := parsed.Test; test != nil && o.Refuse != nil {
		outline := &shape.Test{Op: test.Op, Quantifier: test.Quantifier}
		for range test.Tests {
			outline.Tests = append(outline.Tests, new(shape.Test))
		}
		if problem, hint := o.Refuse(outline); problem != "" {
			l.report(at(n), "bad_gate", "%s", problem).Hint = hint
		}
	}
	return parsed
}

func shorthandTest(o gate.Option, n *node) *parsedTest {
	if o.AllowsNone && n.Text == "none" {
		return &parsedTest{&syntax.Test{Op: shape.Or}, n}
	}
	if _, err := shape.ParsePath(n.Text); err != nil || o.Shorthand == "" {
		return nil
	}
	test, err := syntax.ParseTest(fmt.Sprintf(o.Shorthand, n.Text))
	if err != nil {
		return nil
	}
	// Only the path was written, so that is where any mistake is.
	test.PathOffset, test.OpOffset = 0, 0
	for i := range test.Values {
		test.Values[i].Offset = 0
	}
	return &parsedTest{test, n}
}
