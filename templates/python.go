package templates

import "embed"

// Python holds the python target: under python/runtime the source that every package carries, and
// beside it the text/templates of the files that differ.
//
//go:embed python/runtime/*.py python/*.tmpl
var Python embed.FS
