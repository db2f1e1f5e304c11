package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/syntax"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// parsedGate is a gate whose tests are still to be compiled for a kind.
type parsedGate struct {
	shape.Gate
	key, field                *node
	approved, blocking, unmet *parsedTest
}

// identity is shared by two gates of which a child's takes the place of its parent's.
func (g *parsedGate) identity() string {
	path := g.ClaimPath()
	if path == nil {
		path = g.Field
	}
	return fmt.Sprintf("%s %s %q", g.Name, path, g.Argv)
}

var gateOptions = map[string][]string{
	shape.DiffMatchesClaims: {"field", "allow_unchanged"},
	shape.VerdictConsistent: {"approved", "blocking", "findings", "unmet"},
	shape.CommandPasses:     {"argv", "timeout"},
}

func optionsOf(gate string) []string {
	if options, ok := gateOptions[gate]; ok {
		return options
	}
	return []string{"field"}
}

func (l *loader) readCustomGates(n *node) {
	seen := map[string]bool{}
	for _, item := range l.items(n) {
		name, ok := l.text(item)
		switch {
		case !ok:
		case slices.Contains(shape.BuiltinGates(), name):
			l.report(at(item), "bad_name", "%s is a built-in gate", name).hint("remove it here, or give your own gate another name")
		case seen[name]:
			l.report(at(item), "duplicate", "the gate %s comes twice", name).hint("remove one")
		default:
			l.checkWord(item, "gate")
			seen[name], l.spec.CustomGates = true, append(l.spec.CustomGates, name)
		}
	}
	l.customGates = seen
}

func (l *loader) readGates(n *node) []*parsedGate {
	var gates []*parsedGate
	for _, e := range l.namedItems(n) {
		name := e.Key.Text
		if !slices.Contains(shape.BuiltinGates(), name) && !l.customGates[name] {
			l.reportUnknownGate(e.Key)
			continue
		}
		before := l.attempts
		if gate := l.readGate(e); gate != nil && l.attempts == before {
			gates = append(gates, gate)
		}
	}
	return gates
}

func (l *loader) reportUnknownGate(n *node) {
	d := l.report(at(n), "unknown_gate", "there is no gate %s", quote(n.Text))
	if d.Code == "" {
		return
	}
	known := append(shape.BuiltinGates(), l.spec.CustomGates...)
	if d.Hint = l.choose(n.Text, "the gates", known); suggest.Closest(n.Text, known) == "" {
		d.Hint = strings.TrimSuffix("list a gate of your own under custom_gates; "+d.Hint, "; ")
	}
}

func (l *loader) readGate(e entry) *parsedGate {
	g := &parsedGate{Gate: shape.Gate{Name: e.Key.Text}, key: e.Key}
	if e.Value != nil && e.Value.Kind != yamltree.Map && !e.Value.IsNull() {
		l.mismatch(e.Value, "a gate's options", "a mapping").hint("put this under %s", optionsOf(g.Name)[0])
		return nil
	}
	m := l.mapping(e.Value, "the gate "+g.Name, optionsOf(g.Name)...)
	g.AllowUnchanged = l.boolean(m.get("allow_unchanged"))
	if text, ok := l.text(m.get("field")); ok {
		var err error
		g.field = m.get("field")
		if g.Field, err = shape.ParsePath(text); err != nil {
			l.report(at(g.field), "bad_gate", "%s is not a path", quote(text)).hint("write one such as report or files[].path")
		}
	}
	if g.Name == shape.CommandPasses {
		l.readCommand(g, m)
	}
	if m.get("findings") != nil {
		l.refuseKeys(m, "findings", []string{"unmet"})
	}
	if g.Name == shape.VerdictConsistent {
		g.approved = l.verdictTest(m.get("approved"), "%s == true")
		g.blocking = l.verdictTest(m.get("blocking"), "%s is not empty")
		g.unmet = l.verdictTest(cmp.Or(m.get("findings"), m.get("unmet")), "some %s[].met == false")
		l.checkVerdictTests(g)
	}
	return g
}

func (l *loader) readCommand(g *parsedGate, m mapping) {
	argv := m.get("argv")
	for _, item := range l.items(argv) {
		word, _ := l.text(item)
		g.Argv = append(g.Argv, word)
	}
	if !m.flawed && (argv == nil || argv.Kind == yamltree.List && (len(g.Argv) == 0 || argv.Items[0].Style == yamltree.Quoted && g.Argv[0] == "")) {
		l.report(at(cmp.Or(argv, g.key)), "bad_gate", "command_passes needs argv, the command and its arguments").hint("write command_passes: {argv: [go, test, ./...]}")
	}
	if text, ok := l.text(m.get("timeout")); ok {
		var err error
		if g.Timeout, err = time.ParseDuration(text); err != nil || g.Timeout <= 0 {
			d := l.mismatch(m.get("timeout"), "timeout", "a time such as 90s or 5m")
			if seconds, _ := strconv.ParseFloat(text, 64); seconds > 0 {
				d.hint("did you mean %ss?", text)
			}
		}
	}
}

// verdictTest reads a test, or none, or the name of a field that stands in for the usual one.
func (l *loader) verdictTest(n *node, usual string) *parsedTest {
	if n == nil {
		return nil
	}
	if n.Text == "none" {
		return &parsedTest{&syntax.Test{Op: shape.Or}, n}
	}
	if _, err := shape.ParsePath(n.Text); err != nil {
		return l.parseTest(n)
	}
	test, err := syntax.ParseTest(fmt.Sprintf(usual, n.Text))
	if err != nil {
		return l.parseTest(n)
	}
	// Only the path was written, so that is where any mistake is.
	test.PathOffset, test.OpOffset = 0, 0
	for i := range test.Values {
		test.Values[i].Offset = 0
	}
	return &parsedTest{test, n}
}

func (l *loader) checkVerdictTests(g *parsedGate) {
	if g.approved != nil && g.approved.node.Text == "none" {
		l.report(at(g.approved.node), "bad_gate", "verdict_consistent needs to know what an approval is").hint("write a test such as verdict == ship")
	}
	// Read as "all is well", such a test would turn the gate upside down.
	if g.unmet != nil && g.unmet.Test != nil && g.unmet.Quantifier == shape.Every {
		l.report(at(g.unmet.node), "bad_gate", "this test must hold when some finding is unmet, so it cannot start with every").
			hint("write one such as some findings[].met == false")
	}
}

func (l *loader) compileGates(d *declaration) {
	kind := d.kind
	kind.Gates = slices.Grow(kind.Gates, len(kind.gates))
	for _, parsed := range kind.gates {
		c := &testCompiler{loader: l, owner: d, node: parsed.field}
		gate := parsed.Gate
		if gate.Field != nil {
			c.pathTypes(gate.Field, 0)
		}
		gate.Approved, gate.Blocking, gate.Unmet = c.compile(parsed.approved), c.compile(parsed.blocking), c.compile(parsed.unmet)
		if !c.failed {
			l.checkGate(d, gate, parsed)
		}
		kind.Gates = append(kind.Gates, gate)
		l.spec.places[&kind.Gates[len(kind.Gates)-1]] = at(parsed.key)
	}
}

func (l *loader) checkGate(d *declaration, gate shape.Gate, parsed *parsedGate) {
	if gate.Name == shape.CommandPasses {
		return
	}
	if gate.Name != shape.VerdictConsistent {
		l.reportGate(d, gate, at(cmp.Or(parsed.field, parsed.key)), gate.ClaimPath(), "name another with the option field")
		return
	}
	// The three tests are checked alone, for a report each.
	never := &shape.Test{Op: shape.Or}
	approved, blocking, unmet := gate.VerdictTests()
	for i, part := range []struct {
		test, written *shape.Test
		fix           string
	}{
		{approved, gate.Approved, "give the gate a test, as in approved: verdict == ship"},
		{blocking, gate.Blocking, "give the gate a test under blocking, or blocking: none"},
		{unmet, gate.Unmet, "give the gate a test under findings, or findings: none"},
	} {
		if part.written != nil {
			part.fix = "change the test"
		}
		alone := shape.Gate{Name: gate.Name, Approved: part.test, Blocking: never, Unmet: never}
		l.reportGate(d, alone, nthAt(parsed.key, i), part.test.Path, part.fix)
	}
}

func (l *loader) reportGate(d *declaration, gate shape.Gate, where place, path shape.Path, fix string) {
	err := gate.Check(d.t)
	if err == nil || l.meetsFlaw(d.t, path, err) {
		return
	}
	cause, missing := errors.AsType[*shape.PathError](err)
	if !missing {
		l.report(where, "bad_gate", "in the kind %s, %v", d.kind.Name, err).hint("change the field's type, or %s", fix)
		return
	}
	report := l.report(where, "bad_gate", "%s reads %s, but %s", gate.Name, path, pathMessage(d, cause)).hint("add the field, or %s", fix)
	if meant := suggest.Closest(cause.Step.Key, cause.Known); meant != "" {
		report.hint("rename the field %s, or %s", jsontree.PathKey(meant), fix)
	}
}
