package setup

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/envgen/envgen/cmd/envgen/internal/hostsettings"
	"github.com/envgen/envgen/runtime/envelope/shape"
	"github.com/envgen/envgen/templates"
)

// specText returns the spec that setup writes. It protects every agent's settings, so that it
// serves a second agent unchanged.
func specText(suites []shape.Suite) ([]byte, error) {
	layout, err := template.New("spec").Funcs(template.FuncMap{"word": yamlWord, "list": yamlList}).Parse(templates.SetupSpec)
	if err != nil {
		return nil, err
	}
	protected := []string{specFile}
	for _, host := range hostsettings.Hosts() {
		protected = append(protected, host.File)
	}
	hasBaseline := slices.ContainsFunc(suites, func(suite shape.Suite) bool { return suite.Baseline })
	var text bytes.Buffer
	err = layout.Execute(&text, map[string]any{"Protected": protected, "Suites": suites, "HasBaseline": hasBaseline})
	return text.Bytes(), err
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
