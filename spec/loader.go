package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// loader turns a tree into a contract. It goes on after a mistake: a type that could not be read
// becomes a flawed any, and later checks keep quiet about what is flawed.
type loader struct {
	spec        *Spec
	diagnostics Diagnostics
	reported    map[mistake]bool
	// attempts counts reports, repeated ones too.
	attempts int

	// The top level's settings, which kinds and objects start from.
	base        body
	unknown     shape.UnknownFields
	selfReport  *parsedTest
	retries     shape.Retries
	customGates map[string]bool

	typesByName, kindsByName map[string]*declaration
	// roots holds base, the kinds and the named types. Each has below it the types written in place.
	roots, kinds []*declaration
	// pending holds the types written in place that are still to be built.
	pending []func()
	// ancestry is the chain of declarations that wait for the one that they extend.
	ancestry []*declaration
	// inherited counts what has been copied by inheritance.
	inherited int

	flawed   map[*shape.Type]bool
	eithers  []*shape.Type
	defaults map[*shape.Field]*givenValue
	values   []*givenValue
	// filledIn counts the values that nested defaults have added to other defaults.
	filledIn int
}

func newLoader(s *Spec) *loader {
	return &loader{
		spec: s, reported: map[mistake]bool{}, flawed: map[*shape.Type]bool{}, defaults: map[*shape.Field]*givenValue{},
		typesByName: map[string]*declaration{}, kindsByName: map[string]*declaration{},
	}
}

var topLevelKeys = format.Keys[format.Spec]()

func (l *loader) load() {
	root := l.spec.document.Root
	if root != nil && l.isNewerFormat(root) {
		return
	}
	if l.reportFaults(); root == nil || !l.isSpec(root) {
		return
	}
	// Keys such as x-shared are the author's own, and a place for anchors.
	root.Entries = slices.DeleteFunc(root.Entries, func(e entry) bool { return strings.HasPrefix(e.Key.Text, "x-") })
	top := l.mapping(root, "the top level", topLevelKeys...)
	l.readHeader(root, top)
	l.readSettings(top)
	l.readTargets(top.get("targets"))
	l.readRelease(top.get("release"))
	l.readMigrations(top.get("migrations"))
	if l.declare(root, top); len(l.roots) == 0 {
		return
	}
	l.build(top.get("base"))
	if l.inherited > maxInherited {
		return
	}

	// From here on, references can be followed.
	l.breakAliasCycles()
	l.checkEithers()
	l.checkMapKeys()
	l.checkRecursion()
	l.compileTests()
	l.checkGoNames()
	l.checkValues()
	if len(l.diagnostics) == 0 {
		l.fillExamples()
	}
}

// isNewerFormat comes before all else, since what looks like a mistake may be right in that format.
func (l *loader) isNewerFormat(root *node) bool {
	n := lookUp(root, "envgen")
	if n == nil {
		return false
	}
	format, _ := strconv.ParseUint(n.Text, 10, 64) // Saturates.
	if format > Format {
		l.report(at(n), "newer_format", "this spec is in format %s, which is newer than the format %d that this envgen reads", n.Text, Format).hint("upgrade envgen")
	}
	return format > Format
}

func (l *loader) isSpec(root *node) bool {
	switch {
	case root.Kind == yamltree.Broken:
	case root.IsNull() || root.Kind == yamltree.Map && len(root.Entries) == 0:
		l.report(at(root), "missing_key", "the spec is empty").hint("envgen init writes one to start from")
	case root.Kind != yamltree.Map:
		l.mismatch(root, "a spec", "a mapping").hint("envgen init writes one to start from")
	case lookUp(root, "envgen") == nil && lookUp(root, "kinds") == nil && (lookUp(root, "properties") != nil || lookUp(root, "$defs") != nil):
		l.report(at(root), "missing_key", "this is a JSON Schema, not a spec").hint("envgen import schema turns it into one")
	default:
		return true
	}
	return false
}

func (l *loader) readHeader(root *node, top mapping) {
	for i, line := range []string{"envgen: 1", "contract: my-contract", "version: 1.0.0"} {
		if key, _, _ := strings.Cut(line, ":"); top.get(key) == nil {
			l.report(nthAt(root, i+1), "missing_key", "the spec has no %s key", key).hint("add a line such as %s", line)
		}
	}
	if format, ok := l.text(top.get("envgen")); ok && format != strconv.Itoa(Format) {
		l.report(at(top.get("envgen")), "bad_value", "there is no format %s", quote(format)).
			hint("write envgen: %d; the contract's own version goes under version", Format)
	}
	if name, ok := l.text(top.get("contract")); ok {
		l.spec.Name = name
		l.checkFileName(top.get("contract"), "contract")
	}
	l.readVersion(top.get("version"))
	l.spec.Doc = l.prose(top.get("doc"))
}

func (l *loader) readVersion(n *node) {
	l.spec.Version = "0.0.0"
	version, ok := l.text(n)
	if !ok {
		return
	}
	if _, ok := shape.StampMajor(version); !ok || !semver.IsValid("v"+version) {
		d := l.report(at(n), "bad_value", "the version %s is not major.minor.patch", quote(version)).hint("write one such as 1.0.0")
		if meant := semver.Canonical("v" + strings.TrimLeft(version, "vV")); meant != "" {
			d.hint("did you mean %s?", meant[1:])
		}
		return
	}
	l.spec.Version, l.spec.VersionPosition = version, l.spec.position(inside(n, 0))
}

func (l *loader) readSettings(top mapping) {
	l.spec.LastJSONFence = l.oneOf(top.get("reply"), "reply style", "last_object", "last_json_fence") == "last_json_fence"
	l.spec.Within, _ = l.text(top.get("within"))
	l.spec.Protected = l.globs(top.get("protected"))
	l.readCustomGates(top.get("custom_gates"))
	l.readSuites(top.get("test_suites"))
	l.unknown = l.unknownFields(top.get("unknown_fields"), shape.Ignore)
	l.selfReport = l.readSelfReport(top.get("self_report"), nil)
	l.retries = l.readRetries(top.get("retries"), shape.Retries{Envelope: 3, Gates: 2})
}

func (l *loader) unknownFields(n *node, inherited shape.UnknownFields) shape.UnknownFields {
	if n == nil {
		return inherited
	}
	if policy := l.oneOf(n, "policy for unknown fields", "ignore", "keep", "reject"); policy != "ignore" {
		return shape.UnknownFields(policy)
	}
	return shape.Ignore
}

func (l *loader) readSelfReport(n *node, inherited *parsedTest) *parsedTest {
	switch {
	case n == nil:
		return inherited
	case n.Text == "none":
		return nil
	}
	return l.parseTest(n)
}

var retryKeys = format.Keys[format.Retries]()

func (l *loader) readRetries(n *node, inherited shape.Retries) shape.Retries {
	if n != nil && n.Kind == yamltree.Scalar && !n.IsNull() {
		l.mismatch(n, "retries", "a mapping").hint("there are two budgets; write {envelope: 3, gates: 2}")
		return inherited
	}
	m := l.mapping(n, "retries", retryKeys...)
	return shape.Retries{Envelope: l.count(m.get("envelope"), inherited.Envelope), Gates: l.count(m.get("gates"), inherited.Gates)}
}

var (
	fileNameSyntax = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)
	deviceSyntax   = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// checkFileName holds a name to what every system allows in a file's name.
func (l *loader) checkFileName(n *node, what string) {
	const maxName = 100
	switch name := n.Text; {
	case !fileNameSyntax.MatchString(name) || strings.HasSuffix(name, ".") || len(name) > maxName:
		l.report(at(n), "bad_name", "%s cannot name a %s, since files are named after it", quote(name), what).
			hint("use up to %d letters, digits, _, - and dots, starting with a letter or a digit", maxName)
	case deviceSyntax.MatchString(name):
		l.report(at(n), "bad_name", "%s cannot name a %s, since Windows allows no file of that name", quote(name), what).hint("choose another")
	}
}
