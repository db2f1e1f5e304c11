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

// settingsReader is the first stage. It reads all of the top level that is no kind and no type.
type settingsReader struct {
	*reader
	spec *Spec
	settings
}

// settings is what kinds and objects start from.
type settings struct {
	unknown      shape.UnknownFields
	selfReport   *parsedTest
	retries      shape.Retries
	optionalInGo shape.GoOptional
}

var topLevelKeys = format.Keys[format.Spec]()

// read returns the top level, or false if the document is no spec that this package can read.
func (r *settingsReader) read(document *yamltree.Document) (top mapping, ok bool) {
	root := document.Root
	if root != nil && r.isNewerFormat(root) {
		return top, false
	}
	r.reportFaults(document)
	if root == nil || !r.isSpec(root) {
		return top, false
	}
	dropOwnKeys(root)
	top = r.mapping(root, "the top level", topLevelKeys...)
	r.readHeader(root, top)
	r.readSettings(top)
	r.readTargets(top.get("targets"))
	r.spec.listing = r.readListing(top)
	r.readRelease(top.get("release"))
	r.spec.migrations = (&migrationReader{r.reader}).readMigrations(top.get("migrations"))
	return top, true
}

// dropOwnKeys removes keys such as x-shared, which are the author's own, and a place for anchors.
func dropOwnKeys(root *node) {
	root.Entries = slices.DeleteFunc(root.Entries, func(e entry) bool { return strings.HasPrefix(e.Key.Text, "x-") })
}

// isNewerFormat comes before all else, since what looks like a mistake may be right in that format.
func (r *settingsReader) isNewerFormat(root *node) bool {
	n := lookUp(root, "envgen")
	if n == nil {
		return false
	}
	format, _ := strconv.ParseUint(n.Text, 10, 64) // Saturates.
	if format > Format {
		r.report(at(n), "newer_format",
			"this spec is in format %s, which is newer than the format %d that this envgen reads", n.Text, Format).
			hint("upgrade envgen")
	}
	return format > Format
}

func (r *settingsReader) isSpec(root *node) bool {
	switch {
	case root.Kind == yamltree.Broken:
	case root.IsNull() || root.Kind == yamltree.Map && len(root.Entries) == 0:
		r.report(at(root), "missing_key", "the spec is empty").hint("envgen init writes one to start from")
	case root.Kind != yamltree.Map:
		r.mismatch(root, "a spec", "a mapping").hint("envgen init writes one to start from")
	case lookUp(root, "envgen") == nil && lookUp(root, "kinds") == nil &&
		(lookUp(root, "properties") != nil || lookUp(root, "$defs") != nil):
		r.report(at(root), "missing_key", "this is a JSON Schema, not a spec").
			hint("envgen import schema turns it into one")
	default:
		return true
	}
	return false
}

func (r *settingsReader) readHeader(root *node, top mapping) {
	for i, line := range []string{"envgen: 1", "contract: my-contract", "version: 1.0.0"} {
		if key, _, _ := strings.Cut(line, ":"); top.get(key) == nil {
			r.report(nthAt(root, i+1), "missing_key", "the spec has no %s key", key).hint("add a line such as %s", line)
		}
	}
	if format, ok := r.text(top.get("envgen")); ok && format != strconv.Itoa(Format) {
		r.report(at(top.get("envgen")), "bad_value", "there is no format %s", quote(format)).
			hint("write envgen: %d; the contract's own version goes under version", Format)
	}
	if name, ok := r.text(top.get("contract")); ok {
		r.spec.Name = name
		r.checkFileName(top.get("contract"), "contract")
	}
	r.readVersion(top.get("version"))
	r.spec.Doc = r.prose(top.get("doc"))
}

func (r *settingsReader) readVersion(n *node) {
	r.spec.Version = "0.0.0"
	version, ok := r.text(n)
	if !ok {
		return
	}
	if _, ok := shape.StampMajor(version); !ok || !semver.IsValid("v"+version) {
		d := r.report(at(n), "bad_value", "the version %s is not major.minor.patch", quote(version)).
			hint("write one such as 1.0.0")
		if meant := semver.Canonical("v" + strings.TrimLeft(version, "vV")); meant != "" {
			d.hint("did you mean %s?", meant[1:])
		}
		return
	}
	r.spec.Version = version
	r.spec.VersionPosition = inside(n, 0).position()
}

func (r *settingsReader) readSettings(top mapping) {
	r.spec.LastJSONFence = r.oneOf(top.get("reply"), "reply style", "last_object", "last_json_fence") == "last_json_fence"
	r.spec.Within, _ = r.text(top.get("within"))
	r.spec.Protected = r.globs(top.get("protected"))
	r.readCustomGates(top.get("custom_gates"))
	r.readSuites(top.get("test_suites"))
	r.unknown = r.unknownFields(top.get("unknown_fields"), shape.Ignore)
	r.selfReport = r.readSelfReport(top.get("self_report"), nil)
	r.retries = r.readRetries(top.get("retries"), shape.Retries{Envelope: 3, Gates: 2})
}

func (r *reader) unknownFields(n *node, inherited shape.UnknownFields) shape.UnknownFields {
	if n == nil {
		return inherited
	}
	if policy := r.oneOf(n, "policy for unknown fields", "ignore", "keep", "reject"); policy != "ignore" {
		return shape.UnknownFields(policy)
	}
	return shape.Ignore
}

func (r *reader) readSelfReport(n *node, inherited *parsedTest) *parsedTest {
	switch {
	case n == nil:
		return inherited
	case n.Text == "none":
		return nil
	}
	return r.parseTest(n)
}

var retryKeys = format.Keys[format.Retries]()

func (r *reader) readRetries(n *node, inherited shape.Retries) shape.Retries {
	if n != nil && n.Kind == yamltree.Scalar && !n.IsNull() {
		r.mismatch(n, "retries", "a mapping").hint("there are two budgets; write {envelope: 3, gates: 2}")
		return inherited
	}
	m := r.mapping(n, "retries", retryKeys...)
	return shape.Retries{
		Envelope: r.count(m.get("envelope"), inherited.Envelope),
		Gates:    r.count(m.get("gates"), inherited.Gates),
	}
}

var (
	fileNameSyntax = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.-]*$`)
	deviceSyntax   = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// checkFileName holds a name to what every system allows in a file's name.
func (r *reader) checkFileName(n *node, what string) {
	const maxName = 100
	switch name := n.Text; {
	case !fileNameSyntax.MatchString(name) || strings.HasSuffix(name, ".") || len(name) > maxName:
		r.report(at(n), "bad_name", "%s cannot name a %s, since files are named after it", quote(name), what).
			hint("use up to %d letters, digits, _, - and dots, starting with a letter or a digit", maxName)
	case deviceSyntax.MatchString(name):
		r.report(at(n), "bad_name", "%s cannot name a %s, since Windows allows no file of that name", quote(name), what).
			hint("choose another")
	}
}
