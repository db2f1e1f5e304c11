package spec

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// This file reads "migrations" as far as one spec can. What they name is in a released version, so
// era.go checks that when the two versions meet.

// migrationEntry holds the steps that lead to one major version.
type migrationEntry struct {
	version *node
	steps   []*writtenStep
}

// writtenStep is a step whose subject and values are not resolved yet.
type writtenStep struct {
	shape.Migration
	// subject names a kind, a type or base.
	subject *node
	// key is the path or else the operation, from is the value to replace, and value is what follows.
	key, from, value *node
}

type migrationReader struct{ *reader }

var migrationKeys = format.Keys[format.Steps]()

func (r *migrationReader) readMigrations(n *node) (migrations []*migrationEntry) {
	entries, _ := r.entries(n, "migrations")
	for _, e := range entries {
		r.checkMigrationVersion(e.Key)
		m := &migrationEntry{version: e.Key}
		subjects, _ := r.entries(e.Value, "a migration")
		for _, subject := range subjects {
			if subject.Key.Text == "no_migration" && subject.Value.Kind == yamltree.Scalar {
				m.steps = append(m.steps, r.readRefusals(subject)...)
			} else {
				m.steps = append(m.steps, r.readSteps(subject)...)
			}
		}
		migrations = append(migrations, m)
	}
	return migrations
}

func (r *migrationReader) checkMigrationVersion(n *node) {
	start := func(series string) string { return series + strings.Repeat(".0", 2-strings.Count(series, ".")) }
	series := shape.Series(n.Text)
	if series != "" && start(series) == n.Text {
		return
	}
	d := r.report(at(n), "bad_migration", "%s is not a major version", quote(n.Text)).
		hint("list migrations under the version that they lead to, such as 2.0.0, or 0.4.0 below 1.0.0")
	for _, padding := range []string{"", ".0", ".0.0"} {
		if series := shape.Series(strings.TrimLeft(n.Text, "vV") + padding); series != "" {
			d.hint("only a major version has migrations; did you mean %s?", start(series))
		}
	}
}

func (r *migrationReader) readSteps(subject entry) (steps []*writtenStep) {
	if slices.Contains(migrationKeys, subject.Key.Text) && !slices.ContainsFunc(subject.Value.Entries, func(e entry) bool { return slices.Contains(migrationKeys, e.Key.Text) }) {
		r.report(at(subject.Key), "bad_migration", "%s does not say what it applies to", subject.Key.Text).hint("put it under the name of a kind or a type, or under base for every kind")
		return nil
	}
	m := r.mapping(subject.Value, "a migration", migrationKeys...)
	add := func(op shape.MigrationOp, key, value *node) *writtenStep {
		steps = append(steps, &writtenStep{Migration: shape.Migration{Op: op}, key: key, value: value})
		return steps[len(steps)-1]
	}
	if name, ok := r.text(m.get("rename")); ok {
		add(shape.Rename, m.first("rename"), m.get("rename")).Text = name
	}
	moves, _ := r.entries(m.get("move"), "move")
	for _, e := range moves {
		step := add(shape.Move, e.Key, e.Value)
		if step.Path, step.To = r.migrationPath(e.Key), r.migrationPath(e.Value); step.Path != nil && slices.Equal(step.Path, step.To) {
			r.report(at(e.Value), "bad_migration", "%s moves to where it is", step.Path).hint("a field that stays needs no step")
		}
	}
	for _, item := range r.items(m.get("drop")) {
		add(shape.Drop, item, nil).Path = r.migrationPath(item)
	}
	r.checkTakenOnce(steps)
	replacements, _ := r.entries(m.get("replace"), "replace")
	for _, e := range replacements {
		// An enum's own members need no path.
		if e.Value.Kind != yamltree.Map {
			add(shape.Replace, e.Key, e.Value).from = e.Key
			continue
		}
		path := r.migrationPath(e.Key)
		for _, pair := range e.Value.Entries {
			step := add(shape.Replace, e.Key, pair.Value)
			step.Path, step.from = path, pair.Key
		}
	}
	fills, _ := r.entries(m.get("fill"), "fill")
	for _, e := range fills {
		add(shape.Fill, e.Key, e.Value).Path = r.migrationPath(e.Key)
	}
	if refusals, ok := m.entries["no_migration"]; ok {
		steps = append(steps, r.readRefusals(refusals)...)
	}
	for _, step := range steps {
		if step.subject = subject.Key; step.Op == shape.Fill || step.Op == shape.Replace {
			r.checkFilledIn(step.value, "a value", `write "" for empty text, or null`)
		}
	}
	return steps
}

// readRefusals reads no_migration: a reason, or a reason for each path or rule.
func (r *migrationReader) readRefusals(e entry) (steps []*writtenStep) {
	reasons := []entry{e}
	if e.Value.Kind == yamltree.Map {
		reasons = e.Value.Entries
	}
	for _, reason := range reasons {
		step := &writtenStep{Migration: shape.Migration{Op: shape.NoMigration, Text: r.prose(reason.Value)}, key: reason.Key}
		if reason != e {
			step.Path = r.migrationPath(reason.Key)
		}
		r.checkFilledIn(reason.Value, "a reason", "say why, for whoever meets such a document")
		steps = append(steps, step)
	}
	return steps
}

// outlineBlanks start the blanks in the outline that a refused release prints.
var outlineBlanks = []string{"<a value>", "<its replacement>", "<why"}

func (r *migrationReader) checkFilledIn(n *node, what, hint string) {
	isBlank := func(start string) bool { return strings.HasPrefix(n.Text, start) }
	if n.IsBare() && (n.Text == "" || slices.ContainsFunc(outlineBlanks, isBlank)) {
		r.report(at(n), "bad_migration", "%s needs %s", n.Name(), what).Hint = hint
	}
}

func (r *migrationReader) checkTakenOnce(steps []*writtenStep) {
	taken := map[string]*writtenStep{}
	for _, step := range steps {
		if first := taken[step.Path.String()]; first != nil && step.Path != nil {
			r.relate(r.report(at(step.key), "duplicate", "%s has two steps that take it away", step.Path).hint("keep one"), at(first.key), "the other is here")
		}
		taken[step.Path.String()] = step
	}
}

// migrationPath reads a path, in which .* is each value of a map. It returns nil after a mistake.
func (r *migrationReader) migrationPath(n *node) shape.Path {
	text, ok := r.text(n)
	if !ok {
		return nil
	}
	var path shape.Path
	for rest := text; ; {
		var part shape.Path
		if part, rest = shape.CutPath(rest); part == nil {
			break
		}
		for path = append(path, part...); strings.HasPrefix(rest, ".*") || strings.HasPrefix(rest, "[]"); rest = rest[2:] {
			path = append(path, shape.Step{Each: true})
		}
		if rest == "" {
			return path
		}
		if rest, ok = strings.CutPrefix(rest, "."); !ok {
			break
		}
	}
	r.report(at(n), "bad_migration", "%s is not a path", quote(text)).
		hint(`write one such as unit.id, files[].path for each item of a list, or entries.*.from for each value of a map; an odd key goes in "quotes"`)
	return nil
}
