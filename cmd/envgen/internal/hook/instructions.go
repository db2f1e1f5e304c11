package hook

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/runtime/loop"
)

// promptTemplate makes the first prompt that the trace shows: the request, and then the instructions.
func promptTemplate(instructions func(loop.PromptData) (string, error)) *template.Template {
	functions := template.FuncMap{"instructions": instructions}
	return template.Must(template.New("hook").Funcs(functions).Parse("{{.Request}}\n\n{{instructions .}}"))
}

// mayIdle tells an interactive agent what the judge lets pass.
const mayIdle = "If you change no file in this turn, as when you only answer a question, leave out the JSON object that is described below."

// maxOpenInInstructions is how many open files the agent is told of by name.
const maxOpenInInstructions = 10

// instructions returns the text that goes to the agent with the prompt. If that is too long for the
// agent, it is the first part, and where to read the whole.
func (s *session) instructions(system string, told loop.PromptData) (string, error) {
	var paragraphs []string
	if s.config.Interactive {
		paragraphs = append(paragraphs, mayIdle)
	}
	if len(s.open) > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("Changes from earlier turns have not passed yet, and will be checked together "+
			"with this turn's: %s. Declare any test that they changed. You may list these files or leave them out.",
			firstNames(quoted(s.open), maxOpenInInstructions)))
	}
	paragraphs = append(paragraphs, strings.TrimSpace(system), told.Boundary, told.Envelope)
	text := strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
	if len(text) <= hostsettings.MaxOutputBytes {
		return text, nil
	}
	file := s.entry.Path("instructions.md")
	lead := "How to end this turn is too long to give here in full. Read " + file + " before you end it. It begins:\n\n"
	return fit(lead+text, "[The rest is in that file.]"), atomicfile.Write(file, []byte(text+"\n"), 0o600)
}

func quoted(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = fmt.Sprintf("%q", text)
	}
	return all
}
