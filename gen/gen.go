// Package gen holds the bundled contracts. Each folder below it is a generated package, and a
// preset of envgen init.
package gen

import "embed"

// Specs has each bundled contract's spec, as NAME/envgen.yaml.
//
//go:embed */envgen.yaml
var Specs embed.FS
