package spec

import (
	"fmt"
	"strconv"
	"time"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/syntax"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// readOption reads the value of one of a gate's options into the field that holds it.
func (r *gateReader) readOption(g *parsedGate, o gatespec.Option, n *node) {
	switch value := o.In(&g.Gate).(type) {
	case *bool:
		*value = r.boolean(n)
	case **bool:
		*value = new(r.boolean(n))
	case *string:
		if o.Type == gatespec.Folder {
			*value = r.folder(n)
		} else {
			*value, _ = r.text(n)
		}
	case *[]string:
		*value = r.texts(n)
	case *map[string]string:
		*value = r.variables(n)
	case *time.Duration:
		*value = r.duration(n)
	case *shape.Path:
		*value = r.fieldPath(n)
	case **shape.Test:
		// A test can only be compiled once the kind's fields are known.
		g.tests[o.Name] = r.optionTest(o, n)
	}
}

func (r *reader) texts(n *node) (texts []string) {
	for _, item := range r.items(n) {
		text, _ := r.text(item)
		texts = append(texts, text)
	}
	return texts
}

// lacksCommand reports an argv that is absent or names no program. Its other mistakes have their own reports.
func lacksCommand(argv *node) bool {
	switch {
	case argv == nil:
		return true
	case argv.Kind != yamltree.List:
		return false
	}
	return len(argv.Items) == 0 || argv.Items[0].Style == yamltree.Quoted && argv.Items[0].Text == ""
}

func (r *reader) folder(n *node) string {
	folder, _ := r.text(n)
	if err := gatespec.CheckFolder(folder); err != nil {
		r.report(at(n), "bad_value", "%v", err)
	}
	return folder
}

func (r *reader) variables(n *node) map[string]string {
	entries, _ := r.entries(n, "env")
	if len(entries) == 0 {
		return nil
	}
	variables := make(map[string]string, len(entries))
	for _, e := range entries {
		if err := gatespec.CheckVariable(e.Key.Text); err != nil {
			r.report(at(e.Key), "bad_name", "%v", err)
			continue
		}
		variables[e.Key.Text], _ = r.text(e.Value)
	}
	return variables
}

func (r *reader) duration(n *node) time.Duration {
	text, ok := r.text(n)
	if !ok {
		return 0
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		d := r.mismatch(n, "timeout", "a time such as 90s or 5m")
		if seconds, _ := strconv.ParseFloat(text, 64); seconds > 0 {
			d.hint("did you mean %ss?", text)
		}
	}
	return duration
}

func (r *reader) fieldPath(n *node) shape.Path {
	text, ok := r.text(n)
	path, err := shape.ParsePath(text)
	if ok && err != nil {
		r.report(at(n), "bad_gate", "%s is not a path", quote(text)).hint("write one such as report or files[].path")
	}
	return path
}

// optionTest reads a test. Where the option allows it, that may be none, or only the name of a field.
func (r *gateReader) optionTest(o gatespec.Option, n *node) *parsedTest {
	parsed := shorthandTest(o, n)
	if parsed == nil {
		parsed = r.parseTest(n)
	}
	if test := parsed.Test; test != nil && o.Refuse != nil {
		outline := &shape.Test{Op: test.Op, Quantifier: test.Quantifier}
		for range test.Tests {
			outline.Tests = append(outline.Tests, new(shape.Test))
		}
		if problem, hint := o.Refuse(outline); problem != "" {
			r.report(at(n), "bad_gate", "%s", problem).Hint = hint
		}
	}
	return parsed
}

func shorthandTest(o gatespec.Option, n *node) *parsedTest {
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
	test.PathOffset = 0
	test.OpOffset = 0
	for i := range test.Values {
		test.Values[i].Offset = 0
	}
	return &parsedTest{test, n}
}
