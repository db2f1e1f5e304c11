package project

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/spec"
)

func pages(t *testing.T) []string {
	names, err := filepath.Glob(root + "/docs/*.md")
	must(t, err)
	guides, err := filepath.Glob(root + "/docs/guides/*.md")
	must(t, err)
	return slices.Concat(names, guides, []string{root + "/README.md", root + "/CHANGELOG.md"})
}

var (
	code        = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`[^\x60\w]\[[^\]]+\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	wholeSpec   = regexp.MustCompile("(?s)```yaml\n((?:#[^\n]*\n)?envgen: .*?)```")
)

func TestLinksLeadSomewhere(t *testing.T) {
	readme := read(t, root, "README.md")
	for _, page := range pages(t) {
		name, err := filepath.Rel(root, page)
		must(t, err)
		name = filepath.ToSlash(name)
		if name != "README.md" && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasHeading(read(t, target), anchor) {
				t.Errorf("%s has the dead link %s", page, match[0])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestSpecsInTheManualLoad(t *testing.T) {
	found := 0
	for _, page := range pages(t) {
		for _, match := range wholeSpec.FindAllStringSubmatch(read(t, page), -1) {
			found++
			if filepath.Base(filepath.Dir(page)) == "guides" && strings.Contains(match[1], "\nimports:") {
				continue // It needs the guide's other files, with which TestGuides loads it.
			}
			if _, err := spec.Parse(page, []byte(match[1])); err != nil {
				t.Error(err)
			}
		}
	}
	if found == 0 {
		t.Error("no spec was found")
	}
}

// A manual stays readable only while it is short and shows what it says. The command reference is generated.
func TestTheManualIsShortAndHasExamples(t *testing.T) {
	const maxWords, maxWordsPerExample = 32_000, 170
	var words, examples int
	for _, page := range pages(t) {
		if name := filepath.Base(page); name != "cli.md" && name != "CHANGELOG.md" {
			text := read(t, page)
			words += len(strings.Fields(text))
			examples += len(code.FindAllString(text, -1))
		}
	}
	t.Logf("%d words and %d examples", words, examples)
	if words > maxWords || words > examples*maxWordsPerExample {
		t.Errorf("the manual may have %d words, and needs an example for every %d", maxWords, maxWordsPerExample)
	}
}
