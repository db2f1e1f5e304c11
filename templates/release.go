package templates

import _ "embed" // for go:embed

// MigrationMemo is the text/template of a major release's MIGRATION.md.
//
//go:embed migration.md.tmpl
var MigrationMemo string
