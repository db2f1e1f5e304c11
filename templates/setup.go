package templates

import _ "embed" // for go:embed

// SetupSpec is the text/template of the spec that envgen setup writes.
//
//go:embed setup.yaml.tmpl
var SetupSpec string
