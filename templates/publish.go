package templates

import "embed"

// ContractPage is the text/template of the docs target.
//
//go:embed contract.md.tmpl
var ContractPage string

// TypeScript holds the ts target: under ts/runtime the source that every package carries, and
// beside it the text/templates of the files that differ.
//
//go:embed ts/runtime ts/*.tmpl
var TypeScript embed.FS
