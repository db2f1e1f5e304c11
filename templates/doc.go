// Package templates holds the text that envgen writes and that is not Go: the first spec, the
// prompt of a phase, contract docs, the migration memo, the TypeScript runtime and the HTML report.
//
// Its names are exported for envgen's own packages, and may change in any release.
package templates
