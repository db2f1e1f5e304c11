package diff

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/internal/gatespec"
	"github.com/envgen/envgen/internal/release/migration"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

func (c *comparison) compareContracts() {
	before, after := c.contracts[older], c.contracts[newer]
	kinds := both[map[string]*shape.Kind]{{}, {}}
	for s, contract := range c.contracts {
		for _, kind := range contract.Kinds {
			kinds[s][kind.Name] = kind
		}
	}
	if c.Schemas && len(before.Kinds) == 1 && len(after.Kinds) == 1 {
		kinds[newer][before.Kinds[0].Name], kinds[older][after.Kinds[0].Name] = after.Kinds[0], before.Kinds[0]
	}
	shares := migration.Shares(&shape.Era{Contract: before, Steps: c.Steps})
	var shared []both[*shape.Kind]
	succeeds := map[*shape.Kind]bool{}
	for _, kind := range before.Kinds {
		name := shares[kind.Name].Successor
		successor := kinds[newer][name]
		if successor != nil {
			shared = append(shared, both[*shape.Kind]{kind, successor})
			succeeds[successor] = true
		}
		if successor == nil || name != kind.Name {
			c.recordRemovedKind(kind, successor)
		}
	}
	for _, kind := range after.Kinds {
		if kinds[older][kind.Name] == nil && !succeeds[kind] {
			c.record(Change{Kind: kind.Name, Sort: KindAdded, sides: sides{newer: {Kind: kind, Type: kind.Type.Resolve()}}}, "The kind %s is new.", kind.Name)
		}
	}
	c.compareReplies(shared)
	for _, kinds := range shared {
		root := &pair{}
		c.compareUse(root, both[node]{{Kind: kinds[older]}, {Kind: kinds[newer]}}, both[*shape.Type]{kinds[older].Type, kinds[newer].Type})
		c.compareSettings(root, kinds)
		c.listChanges(root, kinds)
		c.compareMoves(shares[kinds[older].Name], kinds[newer])
	}
	if !sameSet(before.Protected, after.Protected) {
		c.record(Change{Sort: SettingChanged}, "The protected paths change from %s to %s.", listOf(before.Protected), listOf(after.Protected))
	}
	c.compareSuites()
	if !sameText(before.Doc, after.Doc) {
		c.record(Change{Sort: DocsChanged}, "The contract %s.", changeOf("doc", before.Doc != "", after.Doc != ""))
	}
}

// recordRemovedKind records a kind whose name goes. Its successor is nil unless a migration renames it.
func (c *comparison) recordRemovedKind(kind, successor *shape.Kind) {
	change := Change{Kind: kind.Name, Sort: KindRemoved, Witness: c.smallest(kind), Shows: NewRejects}
	change.sides = sides{older: {Kind: kind, Type: kind.Type.Resolve()}, newer: {Kind: successor}}
	if successor == nil {
		c.record(change, "The kind %s is removed.", kind.Name)
	} else {
		c.record(change, "The kind %s is renamed to %s.", kind.Name, successor.Name)
	}
}

// record adds a change that lies outside the kinds' types.
func (c *comparison) record(change Change, format string, args ...any) {
	change.Bump, change.Message = change.Sort.bump(), fmt.Sprintf(format, args...)
	c.changes = append(c.changes, change)
}

func (c *comparison) smallest(kind *shape.Kind) *jsontree.Value {
	document, _ := sample.Find(c.stamp, kind.Type, sample.Goal{})
	return cmp.Or(document, kind.Example)
}

// compareReplies compares where the envelope may stand in a reply. These witnesses are whole replies.
func (c *comparison) compareReplies(shared []both[*shape.Kind]) {
	before, after := c.contracts[older], c.contracts[newer]
	if before.LastJSONFence != after.LastJSONFence {
		modes := map[bool]string{false: "last_object", true: "last_json_fence"}
		c.record(c.replyWitness(shared, false), "reply changes from %s to %s.", modes[before.LastJSONFence], modes[after.LastJSONFence])
	}
	if before.Within != after.Within {
		c.record(c.replyWitness(shared, true), "within changes from %s to %s.", cmp.Or(before.Within, "none"), cmp.Or(after.Within, "none"))
	}
}

// replyWitness looks for a reply that only one version reads: a document under that version's within
// key, or else one that has no fence around it.
func (c *comparison) replyWitness(shared []both[*shape.Kind], within bool) Change {
	change := Change{Sort: ReplyChanged}
	for _, kinds := range shared {
		for s, kind := range kinds {
			document := c.smallest(kind)
			reply := document.String()
			if within {
				document = jsontree.NewObject(jsontree.Member{Key: kind.Contract.Within, Value: document})
				reply = "```json\n" + document.String() + "\n```"
			}
			_, own := envelope.FromShape(kind, "").Parse(reply)
			_, other := envelope.FromShape(kinds[side(s).other()], "").Parse(reply)
			if own == nil && other != nil {
				change.Kind, change.Witness, change.Shows = kind.Name, document, both[Shows]{NewRejects, OldRejects}[s]
				return change
			}
		}
	}
	return change
}

func (c *comparison) compareSettings(root *pair, kinds both[*shape.Kind]) {
	before, after := kinds[older], kinds[newer]
	note := func(format string, args ...any) { root.note(SettingChanged, both[node]{}, format, args...) }
	if gates := (both[[]string]{gateTexts(before), gateTexts(after)}); !sameSet(gates[older], gates[newer]) {
		for s, kind := range kinds {
			for i, gate := range kind.Gates {
				others := kinds[side(s).other()].Gates
				switch {
				case slices.Contains(gates[side(s).other()], gates[s][i]):
				case len(others) < len(kind.Gates) || !slices.ContainsFunc(others, func(g shape.Gate) bool { return g.Name == gate.Name }):
					note("%s the gate %s", both[string]{"no longer has", "now has"}[s], gate.Name)
				case side(s) == newer:
					note("has other options for the gate %s", gate.Name)
				}
			}
		}
	}
	if (before.Writes == nil) != (after.Writes == nil) || !sameSet(before.Writes, after.Writes) {
		note("may now write %s, where it could write %s", describeWrites(after.Writes), describeWrites(before.Writes))
	}
	if before.Retries != after.Retries {
		note("now has %d retries for the envelope and %d for the gates", after.Retries.Envelope, after.Retries.Gates)
	}
	if !c.sameTest(both[*shape.Type]{before.Type, after.Type}, both[*shape.Test]{before.SelfReport, after.SelfReport}) {
		note("%s", changeOf("self_report", before.SelfReport != nil, after.SelfReport != nil))
	}
	if c.Schemas && before.Name != after.Name {
		root.note(DocsChanged, both[node]{}, "has another title")
	}
}

// gateTexts returns a text for each gate that two share if they do the same.
func gateTexts(kind *shape.Kind) []string {
	texts := make([]string, len(kind.Gates))
	for i, config := range gatespec.Configs(kind) {
		texts[i] = config.Settings(func(gatespec.Option) bool { return true })
	}
	return texts
}

func (c *comparison) compareSuites() {
	for s, contract := range c.contracts {
		others := c.contracts[side(s).other()].TestSuites
		for _, suite := range contract.TestSuites {
			switch i := slices.IndexFunc(others, func(other shape.Suite) bool { return other.Name == suite.Name }); {
			case i < 0:
				c.record(Change{Sort: SettingChanged}, "The test suite %s is %s.", suite.Name, both[string]{"removed", "new"}[s])
			case side(s) == newer && !reflect.DeepEqual(suite, others[i]):
				c.record(Change{Sort: SettingChanged}, "The test suite %s has other settings.", suite.Name)
			}
		}
	}
}

func describeWrites(globs []string) string {
	switch {
	case globs == nil:
		return "anywhere"
	case len(globs) == 0:
		return "nowhere"
	}
	return "to " + listOf(globs)
}

func listOf(globs []string) string { return "[" + strings.Join(globs, ", ") + "]" }
