package templates

import _ "embed"

// GateCorrection is the text/template that tells an agent of failed gates and boundary violations.
//
//go:embed gate_correction.md.tmpl
var GateCorrection string
