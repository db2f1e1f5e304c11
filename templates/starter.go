package templates

import _ "embed" // for go:embed

// StarterSpec is the spec that envgen init writes without a preset. Its one verb takes the contract's name.
//
//go:embed starter.yaml
var StarterSpec string
