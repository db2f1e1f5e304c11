package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/judging/builtin"
	"github.com/envgen/envgen/internal/judging/gate"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// parsedGate is a gate whose tests are still to be compiled for a kind.
type parsedGate struct {
	gate.Config
	key *node
	// written has the value of each option that was given, by the option's name.
	written map[string]*node
	tests   map[string]*parsedTest
}

// identity is shared by two gates of which a child's takes the place of its parent's.
func (g *parsedGate) identity() string {
	return g.Settings(func(o gate.Option) bool { return o.Distinguishes })
}

func (l *loader) readCustomGates(n *node) {
	seen := map[string]bool{}
	for _, item := range l.items(n) {
		name, ok := l.text(item)
		switch {
		case !ok:
		case builtin.IsReserved(name):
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
		definition := builtin.Custom
		if !l.customGates[e.Key.Text] {
			if definition = builtin.Find(e.Key.Text, nil); definition == builtin.Custom {
				l.reportUnknownGate(e.Key)
				continue
			}
		}
		before := l.attempts
		if parsed := l.readGate(e, definition); l.attempts == before {
			gates = append(gates, parsed)
		}
	}
	return gates
}

func (l *loader) reportUnknownGate(n *node) {
	d := l.report(at(n), "unknown_gate", "there is no gate %s", quote(n.Text))
	if d.Code == "" {
		return
	}
	known := append(builtin.Names(), l.spec.CustomGates...)
	if d.Hint = l.choose(n.Text, "the gates", known); suggest.Closest(n.Text, known) == "" {
		d.Hint = strings.TrimSuffix("list a gate of your own under custom_gates; "+d.Hint, "; ")
	}
}

func (l *loader) readGate(e entry, definition *gate.Definition) *parsedGate {
	g := &parsedGate{
		Config: gate.Config{Gate: shape.Gate{Name: e.Key.Text}, Definition: definition},
		key:    e.Key, written: map[string]*node{}, tests: map[string]*parsedTest{},
	}
	options := definition.AllOptions()
	var keys []string
	for _, o := range options {
		if keys = append(keys, o.Name); o.Alias != "" {
			keys = append(keys, o.Alias)
		}
	}
	if e.Value != nil && e.Value.Kind != yamltree.Map && !e.Value.IsNull() {
		main := options[max(0, slices.IndexFunc(options, func(o gate.Option) bool { return o.Required }))]
		l.mismatch(e.Value, "a gate's options", "a mapping").hint("put this under %s", main.Name)
		return g
	}
	m := l.mapping(e.Value, "the gate "+g.Gate.Name, keys...)
	for _, o := range options {
		if o.Alias != "" && m.get(o.Name) != nil {
			l.refuseKeys(m, o.Name, []string{o.Alias})
		}
		n := cmp.Or(m.get(o.Name), m.get(o.Alias))
		if n != nil {
			g.written[o.Name] = n
			l.readOption(g, o, n)
		}
		switch name := g.Gate.Name; {
		case m.flawed || !o.Required:
		case o.Type == gate.Argv && lacksCommand(n):
			l.report(at(cmp.Or(n, g.key)), "bad_gate", "%s needs argv, the command and its arguments", name).hint("write %s: {argv: [go, test, ./...]}", name)
		case n == nil:
			l.report(at(g.key), "bad_gate", "%s needs the option %s", name, o.Name).hint("%s", o.Doc)
		}
	}
	return g
}

func (l *loader) compileGates(d *declaration) {
	kind := d.kind
	kind.Gates = slices.Grow(kind.Gates, len(kind.gates))
	for _, parsed := range kind.gates {
		config := parsed.Config
		// The kinds are linked to their contract later, and a gate's options may name its suites.
		config.Kind = &shape.Kind{Name: kind.Name, Type: d.t, Contract: l.spec.Contract}
		c := &testCompiler{loader: l, owner: d}
		for _, o := range config.Definition.AllOptions() {
			if c.node = parsed.written[o.Name]; c.node != nil && o.Type == gate.Field {
				c.pathTypes(config.Path(o.Name), 0)
			} else if c.node != nil && o.Type == gate.Test {
				gate.Set(&config.Gate, o.Name, c.compile(parsed.tests[o.Name]))
			}
		}
		if !c.failed {
			l.checkGate(d, config, parsed)
		}
		kind.Gates = append(kind.Gates, config.Gate)
		l.spec.places[&kind.Gates[len(kind.Gates)-1]] = at(parsed.key)
	}
}

// checkGate validates each option alone, so that each mistake gets a report at its own place.
func (l *loader) checkGate(d *declaration, config gate.Config, parsed *parsedGate) {
	sound := true
	for i, o := range config.Definition.AllOptions() {
		err := config.ValidateOption(o)
		if err == nil {
			continue
		}
		sound = false
		written := parsed.written[o.Name]
		switch {
		case o.Type == gate.Field:
			l.reportGateField(d, config.Gate.Name, err, at(cmp.Or(written, parsed.key)), config.Path(o.Name), "name another with the option "+o.Name)
		case o.Type == gate.Test && written == nil:
			l.reportGateField(d, config.Gate.Name, err, nthAt(parsed.key, i), config.Test(o.Name).Path, o.Fix)
		case o.Type == gate.Test:
			l.reportGateField(d, config.Gate.Name, err, nthAt(parsed.key, i), config.Test(o.Name).Path, "change the test")
		default:
			l.report(at(cmp.Or(written, parsed.key)), "bad_gate", "%v", err)
		}
	}
	if validate := config.Definition.Validate; sound && validate != nil && !l.flawed[d.t] {
		if err := validate(config); err != nil {
			l.report(at(parsed.key), "bad_gate", "in the kind %s, %v", d.kind.Name, err)
		}
	}
}

func (l *loader) reportGateField(d *declaration, name string, err error, where place, path shape.Path, fix string) {
	if l.meetsFlaw(d.t, path, err) {
		return
	}
	cause, missing := errors.AsType[*shape.PathError](err)
	if !missing {
		l.report(where, "bad_gate", "in the kind %s, %v", d.kind.Name, err).hint("change the field's type, or %s", fix)
		return
	}
	report := l.report(where, "bad_gate", "%s reads %s, but %s", name, path, pathMessage(d, cause)).hint("add the field, or %s", fix)
	if meant := suggest.Closest(cause.Step.Key, cause.Known); meant != "" {
		report.hint("rename the field %s, or %s", jsontree.PathKey(meant), fix)
	}
}
