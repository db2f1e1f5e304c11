package setup

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/templates"
)

// specText returns the spec that setup writes. It protects every agent's settings, so that it
// serves a second agent unchanged.
func specText(suites []shape.Suite) []byte {
	functions := template.FuncMap{"word": yamlWord, "list": yamlList}
	layout := template.Must(template.New("spec").Funcs(functions).Parse(templates.SetupSpec))
	protected := []string{specFile}
	for _, host := range hostsettings.Hosts() {
		protected = append(protected, host.File)
	}
	var text bytes.Buffer
	if err := layout.Execute(&text, map[string]any{"Protected": protected, "Suites": suites}); err != nil {
		panic(err) // The template is built in, and a buffer takes any write.
	}
	return text.Bytes()
}

var (
	plainYAML = regexp.MustCompile(`^[\w./=-]*[A-Za-z/][\w./=-]*$`)
	// notText matches the plain words that YAML may read as a boolean, a null or a number.
	notText = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n|-?\.?\d.*|-?\.(inf|nan))$`)
)

// yamlWord quotes text only if YAML would not read it as it is.
func yamlWord(text string) string {
	if plainYAML.MatchString(text) && !notText.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func yamlList(items []string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = yamlWord(item)
	}
	return "[" + strings.Join(words, ", ") + "]"
}
