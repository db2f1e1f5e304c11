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

func (l *loader) readRelease(n *node) {
	m := l.mapping(n, "release", releaseKeys...)
	if dir, ok := l.text(m.get("dir")); ok {
		if l.spec.Release.Dir = dir; path.Clean(dir) == "." || absoluteSyntax.MatchString(dir) {
			l.report(at(m.get("dir")), "bad_value", "%s cannot hold the releases", quote(dir)).hint("name a folder of their own, from the spec's folder")
		}
	}
	if base, ok := l.text(m.get("base_url")); ok {
		u, err := url.Parse(base)
		if err != nil || u.Scheme == "" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
			l.report(at(m.get("base_url")), "bad_value", "%s is not the address of a folder", quote(base)).hint("write one such as https://example.com/contracts/name")
			return
		}
		l.spec.Release.BaseURL = u.String()
	}
}
