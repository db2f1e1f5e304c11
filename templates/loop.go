package templates

import _ "embed"

// ReportPage is the html/template of envgen report.
//
//go:embed report/page.html
var ReportPage string

// ReportStyle is the page's style sheet.
//
//go:embed report/style.css
var ReportStyle string

// PhasePrompt is the text/template of a phase's first prompt.
//
//go:embed phase.md.tmpl
var PhasePrompt string
