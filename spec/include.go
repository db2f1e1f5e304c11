package spec

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envgen/envgen/spec/internal/format"
	"github.com/envgen/envgen/spec/internal/yamltree"
)

// includer reads the further files of a contract.
type includer struct {
	*library
	// from is the key of the spec.
	from     string
	included map[string]bool
	parts    []mapping
}

var partKeys = format.Keys[format.Part]()

// readIncludes returns the top level of each file that the list names, in order.
func (in *includer) readIncludes(n *node) []mapping {
	for _, item := range in.items(n) {
		for _, key := range in.keysOf(item) {
			if !in.included[key] && !in.sameFile(key, in.from) {
				in.included[key] = true
				in.readPart(item, key)
			}
		}
	}
	return in.parts
}

// keysOf returns the files that an item of include stands for.
func (in *includer) keysOf(item *node) (keys []string) {
	written, ok := in.relativePath(item)
	if !ok {
		return nil
	}
	if !strings.ContainsAny(written, "*?[{") {
		return []string{path.Join(path.Dir(in.from), written)}
	}
	folder, pattern := doublestar.SplitPattern(path.Clean(written))
	if !doublestar.ValidatePattern(pattern) {
		in.report(at(item), "bad_glob", "the glob %s has a bracket or a brace without its partner", quote(written)).
			hint("close it")
		return nil
	}
	folder = path.Join(path.Dir(in.from), folder)
	matches, err := in.files.Glob(in.nameOf(folder), pattern)
	if err != nil {
		in.report(at(item), "bad_include", "cannot look for %s: %v", quote(written), err)
		return nil
	}
	in.globs = append(in.globs, Glob{Dir: in.nameOf(folder), Pattern: pattern, Except: slices.Clone(noParts)})
	slices.Sort(matches)
	for _, match := range slices.DeleteFunc(matches, isNoPart) {
		keys = append(keys, path.Join(folder, match))
	}
	if len(keys) == 0 {
		in.report(at(item), "bad_include", "%s matches no file", quote(written)).
			hint("write it from the spec's folder, or remove it")
	}
	return keys
}

// noParts is what a glob passes over: hidden files, such as an editor's, and whole specs, such as those
// of releases and the Python package's copy.
var noParts = []string{"**/.*", "**/.*/**", "**/envgen.{yaml,yml,json}", "**/src/*/contract.{yaml,json}"}

func isNoPart(match string) bool {
	return slices.ContainsFunc(noParts, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, match) })
}

// relativePath reads a path that leads from one file to another, and means the same on every machine.
func (r *reader) relativePath(n *node) (string, bool) {
	written, ok := r.text(n)
	switch {
	case !ok:
	case written == "" || absoluteSyntax.MatchString(written):
		r.report(at(n), "bad_value", "%s is not a path from the spec's folder", quote(written)).
			hint("write one such as kinds/review.yaml or ../common/envgen.yaml")
	case strings.Contains(written, "://"):
		r.report(at(n), "bad_value", "%s is an address, and a spec reads only files", quote(written)).
			hint("fetch the contract with envgen get, and import the folder that it fills")
	case strings.Contains(written, `\`):
		r.report(at(n), "bad_value", "the path %s has a backslash", quote(written)).hint("write / on every system")
	default:
		return written, true
	}
	return "", false
}

func (in *includer) readPart(item *node, key string) {
	text, err := in.read(key)
	if errors.Is(err, fs.ErrNotExist) {
		in.report(at(item), "bad_include", "there is no file %s", in.label(key)).
			hint("write its path from the spec's folder")
		return
	} else if err != nil {
		in.report(at(item), "bad_include", "cannot include %s: %v", in.label(key), err).
			hint("name a file, or some with a glob such as kinds/*.yaml")
		return
	}
	document := in.parse(key, text)
	in.reportFaults(document)
	root := document.Root
	if root == nil {
		return
	}
	if lookUp(root, "contract") != nil {
		in.report(at(item), "bad_include", "%s is a contract of its own", in.label(key)).
			hint("name it under imports, or leave only kinds and types in it")
		return
	}
	dropOwnKeys(root)
	if root.Kind == yamltree.Map {
		root.Entries = slices.DeleteFunc(root.Entries, in.refuseSetting)
	}
	in.parts = append(in.parts, in.mapping(root, "an included file", partKeys...))
}

// refuseSetting reports a key that only the spec itself may have.
func (in *includer) refuseSetting(e entry) bool {
	misplaced := slices.Contains(topLevelKeys, e.Key.Text) && !slices.Contains(partKeys, e.Key.Text)
	if misplaced {
		in.report(at(e.Key), "unknown_key", "an included file has only kinds and types").
			hint("move %s to %s", e.Key.Text, in.label(in.from))
	}
	return misplaced
}

// section returns the entries under kinds or types of all the files, each name once.
func (r *reader) section(key string, parts []mapping) (all []entry, ok bool) {
	ok = true
	first := map[string]*node{}
	for _, part := range parts {
		entries, readable := r.entries(part.get(key), key)
		ok = ok && readable && !part.flawed
		for _, e := range entries {
			if earlier := first[e.Key.Text]; earlier != nil {
				d := r.report(at(e.Key), "duplicate_key", "the %s %s is defined twice",
					strings.TrimSuffix(key, "s"), e.Key.Text)
				r.relate(d.hint("remove one, or rename it"), at(earlier), "the first is here")
				continue
			}
			first[e.Key.Text] = e.Key
			all = append(all, e)
		}
	}
	return all, ok
}
