package spec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/suggest"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// parsedGate is a gate whose tests are still to be compiled for a kind.
type parsedGate struct {
	gatespec.Config
	key *node
	// written has the value of each option that was given, by the option's name.
	written map[string]*node
	tests   map[string]*parsedTest
}

// identity is shared by two gates of which a child's takes the place of its parent's.
func (g *parsedGate) identity() string {
	return g.Settings(func(o gatespec.Option) bool { return o.Distinguishes })
}

func (r *settingsReader) readCustomGates(n *node) {
	seen := map[string]bool{}
	for _, item := range r.items(n) {
		name, ok := r.text(item)
		switch {
		case !ok:
		case seen[name]:
			r.report(at(item), "duplicate", "the gate %s comes twice", name).hint("remove one")
		default:
			r.checkWord(item, "gate")
			seen[name] = true
			r.spec.CustomGates = append(r.spec.CustomGates, name)
		}
	}
}

// gateReader reads the gates of kinds.
type gateReader struct {
	*reader
	// custom names the gates that the user's program implements.
	custom   []string
	isCustom map[string]bool
}

func newGateReader(r *reader, custom []string) *gateReader {
	gates := &gateReader{reader: r, custom: custom, isCustom: map[string]bool{}}
	for _, name := range custom {
		gates.isCustom[name] = true
	}
	return gates
}

func (r *gateReader) readGates(n *node) []*parsedGate {
	var gates []*parsedGate
	for _, e := range r.namedItems(n) {
		definition := gatespec.Custom
		if !r.isCustom[e.Key.Text] {
			definition = gatespec.Find(e.Key.Text, nil)
			if definition == gatespec.Custom {
				r.reportUnknownGate(e.Key)
				continue
			}
		}
		before := r.attempts
		if parsed := r.readGate(e, definition); r.attempts == before {
			gates = append(gates, parsed)
		}
	}
	return gates
}

func (r *gateReader) reportUnknownGate(n *node) {
	d := r.report(at(n), "unknown_gate", "there is no gate %s", quote(n.Text))
	if d.Code == "" {
		return
	}
	known := append(gatespec.Names(), r.custom...)
	d.Hint = r.choose(n.Text, "the gates", known)
	if suggest.Closest(n.Text, known) == "" {
		d.Hint = strings.TrimSuffix("list a gate of your own under custom_gates; "+d.Hint, "; ")
	}
}

func (r *gateReader) readGate(e entry, definition *gatespec.Definition) *parsedGate {
	g := &parsedGate{
		Config: gatespec.Config{Gate: shape.Gate{Name: e.Key.Text}, Definition: definition},
		key:    e.Key, written: map[string]*node{}, tests: map[string]*parsedTest{},
	}
	options := definition.AllOptions()
	var keys []string
	for _, o := range options {
		keys = append(keys, o.Name)
		if o.Alias != "" {
			keys = append(keys, o.Alias)
		}
	}
	if e.Value != nil && e.Value.Kind != yamltree.Map && !e.Value.IsNull() {
		main := options[max(0, slices.IndexFunc(options, func(o gatespec.Option) bool { return o.Required }))]
		r.mismatch(e.Value, "a gate's options", "a mapping").hint("put this under %s", main.Name)
		return g
	}
	m := r.mapping(e.Value, "the gate "+g.Gate.Name, keys...)
	for _, o := range options {
		if o.Alias != "" && m.get(o.Name) != nil {
			r.refuseKeys(m, o.Name, []string{o.Alias})
		}
		n := cmp.Or(m.get(o.Name), m.get(o.Alias))
		if n != nil {
			g.written[o.Name] = n
			r.readOption(g, o, n)
		}
		switch name := g.Gate.Name; {
		case m.flawed || !o.Required:
		case o.Type == gatespec.Argv && lacksCommand(n):
			r.report(at(cmp.Or(n, g.key)), "bad_gate", "%s needs argv, the command and its arguments", name).
				hint("write %s: {argv: [go, test, ./...]}", name)
		case n == nil:
			r.report(at(g.key), "bad_gate", "%s needs the option %s", name, o.Name).hint("%s", o.Doc)
		}
	}
	return g
}

func (c *compiler) compileGates(d *declaration) {
	kind := d.kind
	kind.Gates = slices.Grow(kind.Gates, len(kind.gates))
	for _, parsed := range kind.gates {
		config := parsed.Config
		// The kinds are linked to their contract later, and a gate's options may name its suites.
		config.Kind = &shape.Kind{Name: kind.Name, Type: d.t, Contract: c.spec.Contract}
		tests := &testCompiler{draft: c.draft, owner: d}
		for _, o := range config.Definition.AllOptions() {
			tests.node = parsed.written[o.Name]
			if tests.node == nil {
				continue
			}
			switch value := o.In(&config.Gate).(type) {
			case *shape.Path:
				tests.pathTypes(config.Path(o), 0)
			case **shape.Test:
				*value = tests.compile(parsed.tests[o.Name])
			}
		}
		if !tests.failed {
			c.checkGate(d, config, parsed)
		}
		kind.Gates = append(kind.Gates, config.Gate)
		c.spec.places[&kind.Gates[len(kind.Gates)-1]] = at(parsed.key)
	}
}

// checkGate validates each option alone, so that each mistake gets a report at its own place.
func (c *compiler) checkGate(d *declaration, config gatespec.Config, parsed *parsedGate) {
	sound := true
	for i, o := range config.Definition.AllOptions() {
		err := config.ValidateOption(o)
		if err == nil {
			continue
		}
		sound = false
		written := parsed.written[o.Name]
		switch {
		case o.Type == gatespec.Field:
			fix := "name another with the option " + o.Name
			c.reportGateField(d, config.Gate.Name, err, at(cmp.Or(written, parsed.key)), config.Path(o), fix)
		case o.Type == gatespec.Test && written == nil:
			c.reportGateField(d, config.Gate.Name, err, nthAt(parsed.key, i), config.Test(o).Path, o.Fix)
		case o.Type == gatespec.Test:
			c.reportGateField(d, config.Gate.Name, err, nthAt(parsed.key, i), config.Test(o).Path, "change the condition")
		default:
			c.report(at(cmp.Or(written, parsed.key)), "bad_gate", "%v", err)
		}
	}
	if validate := config.Definition.Validate; sound && validate != nil && !c.flawed[d.t] {
		if err := validate(config); err != nil {
			c.report(at(parsed.key), "bad_gate", "in the kind %s, %v", d.kind.Name, err)
		}
	}
}

func (c *compiler) reportGateField(d *declaration, name string, err error, where place, path shape.Path, fix string) {
	if c.meetsFlaw(d.t, path, err) {
		return
	}
	cause, missing := errors.AsType[*shape.PathError](err)
	if !missing {
		c.report(where, "bad_gate", "in the kind %s, %v", d.kind.Name, err).hint("change the field's type, or %s", fix)
		return
	}
	report := c.report(where, "bad_gate", "%s reads %s, but %s", name, path, pathMessage(d, cause)).
		hint("add the field, or %s", fix)
	if meant := suggest.Closest(cause.Step.Key, cause.Known); meant != "" {
		report.hint("rename the field %s, or %s", jsontree.PathKey(meant), fix)
	}
}
