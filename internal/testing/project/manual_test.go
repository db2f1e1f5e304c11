package project

import (
	"regexp"
	"strings"
	"testing"
)

var (
	codeOrSpan    = regexp.MustCompile("(?s)```go\n.*?```|`[^`\n]+`")
	otherBlock    = regexp.MustCompile("(?ms)^```(\\w*)\n.*?^```$")
	exportedName  = regexp.MustCompile(`(?:\b([a-z]\w*)\.)?\b([A-Z]\w*)`)
	compoundName  = regexp.MustCompile(`[a-z][A-Z]`)
	commentOrText = regexp.MustCompile(`//.*|"[^"\n]*"`)
)

// shownNames has the Go names in the manual's code, each alone and with the package before it, if any.
type shownNames map[string]bool

// namesInTheManual leaves out the pages for contributors, and the changelog, which names what is gone.
func namesInTheManual(t *testing.T) shownNames {
	shown := shownNames{}
	for _, page := range pages(t) {
		if strings.HasSuffix(page, "architecture.md") || strings.HasSuffix(page, "CHANGELOG.md") {
			continue
		}
		text := otherBlock.ReplaceAllStringFunc(read(t, page), func(block string) string {
			if strings.HasPrefix(block, "```go\n") {
				return block
			}
			return ""
		})
		for _, code := range codeOrSpan.FindAllString(text, -1) {
			for _, match := range exportedName.FindAllStringSubmatch(commentOrText.ReplaceAllString(code, ""), -1) {
				shown[match[0]] = true
				shown[match[2]] = true
			}
		}
	}
	return shown
}

// has reports whether the manual shows a package's name. One word alone, such as Error, is too common
// to say which package is meant.
func (s shownNames) has(pkg, name string) bool {
	return s[pkg+"."+name] || s[name] && compoundName.MatchString(name)
}
