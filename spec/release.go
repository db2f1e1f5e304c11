package spec

import (
	"net/url"
	"path"

	"github.com/envgen/envgen/spec/internal/format"
)

// Release holds the settings under "release".
type Release struct {
	// Dir is the folder of releases, as a slash path from the spec's folder, if it is not the usual one.
	Dir string
	// BaseURL is where that folder is served, if it is.
	BaseURL string
}

var releaseKeys = format.Keys[format.Release]()

func (r *settingsReader) readRelease(n *node) {
	m := r.mapping(n, "release", releaseKeys...)
	if dir, ok := r.text(m.get("dir")); ok {
		if r.spec.Release.Dir = dir; path.Clean(dir) == "." || absoluteSyntax.MatchString(dir) {
			r.report(at(m.get("dir")), "bad_value", "%s cannot hold the releases", quote(dir)).hint("name a folder of their own, from the spec's folder")
		}
	}
	if base, ok := r.text(m.get("base_url")); ok {
		u, err := url.Parse(base)
		if err != nil || u.Scheme == "" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
			r.report(at(m.get("base_url")), "bad_value", "%s is not the address of a folder", quote(base)).hint("write one such as https://example.com/contracts/name")
			return
		}
		r.spec.Release.BaseURL = u.String()
	}
}
