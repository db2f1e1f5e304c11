package loop

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/templates"
)

// Prior is an earlier envelope to show in the prompt.
type Prior struct {
	// Name heads it, as in "plan".
	Name string
	// Envelope is anything that encoding/json can write: a generated struct, or the json.RawMessage
	// from a trace.
	Envelope any
}

// PromptData is what a prompt template is executed with.
type PromptData struct {
	Request string
	Prior   []PriorText
	// Resumed is set if the phase is judged against an earlier snapshot.
	Resumed bool
	// Boundary says where the agent may write. It is empty if there is no boundary.
	Boundary string
	// Envelope says how to end the turn, with the kind's example and any expected values.
	Envelope string
}

// PriorText is a [Prior] as a prompt shows it. Text is an outline and not JSON, so that an agent
// that quotes it has not thereby answered.
type PriorText struct{ Name, Text string }

var defaultTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("phase").Parse(templates.PhasePrompt))
})

// prompt makes the first prompt from what the judge needs the agent to be told.
func (p *Phase) prompt(boundary, howToEnd string) (string, error) {
	data := PromptData{Request: p.Request, Resumed: p.Since != "", Boundary: boundary, Envelope: howToEnd}
	for i, prior := range p.Prior {
		name := cmp.Or(strings.Join(strings.Fields(prior.Name), " "), strconv.Itoa(i+1))
		document, err := documentOf(prior.Envelope)
		if err != nil {
			return "", fmt.Errorf("earlier envelope %s: %w", name, err)
		}
		data.Prior = append(data.Prior, PriorText{name, outline(document)})
	}
	var text strings.Builder
	err := cmp.Or(p.Template, defaultTemplate()).Execute(&text, data)
	if err == nil && strings.TrimSpace(text.String()) == "" {
		err = errors.New("the template made an empty prompt")
	}
	return text.String(), err
}

func documentOf(value any) (*envelope.Document, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	document, err := jsontree.Parse(string(text))
	if err == nil && !document.Is(jsontree.Object) {
		err = fmt.Errorf("it is a JSON %s, not an object", document.Type)
	}
	return document, err
}
