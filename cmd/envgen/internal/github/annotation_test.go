package github

import (
	"strings"
	"testing"
	"unicode"
)

func TestAFileNameStaysInsideItsProperty(t *testing.T) {
	var out strings.Builder
	Annotation{Level: "error", File: "a,line=9::b%0A\x1b[31m\r\n::stop-commands::x", Line: 2, Title: "t", Message: "m"}.Print(&out)
	got := strings.TrimSuffix(out.String(), "\n")
	file, rest, _ := strings.Cut(strings.TrimPrefix(got, "::error file="), ",")
	if !strings.HasPrefix(file, "a%2Cline=9%3A%3Ab%250A") || rest != "line=2,title=t::m" {
		t.Errorf("the annotation is %q", got)
	}
	if strings.Contains(file, ":") || strings.ContainsFunc(file, unicode.IsControl) {
		t.Errorf("the file is %q", file)
	}
}
