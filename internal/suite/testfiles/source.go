package testfiles

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// definitions has, by file extension, the pattern whose groups capture the names of tests.
var definitions = sync.OnceValue(func() map[string]*regexp.Regexp {
	titles := regexp.MustCompile(`(?m)^[ \t]*(?:test|it)(?:\.\w+)*\(\s*(?:"([^"\\\n]+)"|'([^'\\\n]+)'|` + "`([^`$\\\\\\n]+)`)")
	methods := regexp.MustCompile(`@(?:Parameterized|Repeated)?Test\b[^;]*?\b(?:void|fun) (\w+)\(`)
	patterns := map[string]*regexp.Regexp{
		".go":   regexp.MustCompile(`(?m)^func (?:((?:Test|Fuzz)\w*)\(\w* ?\*testing\.[TF]\)|(Example\w*)\(\))`),
		".py":   regexp.MustCompile(`(?m)^(?: {4}|\t)?(?:async )?def (test\w*)\(`),
		".rs":   regexp.MustCompile(`#\[(?:\w+::)?test\b[^{;]*?\bfn (\w+)`),
		".java": methods,
		".kt":   methods,
	}
	for _, extension := range strings.Split(strings.Trim(script, ".{}"), ",") {
		patterns["."+extension] = titles
	}
	return patterns
})

// IsSource reports whether a file is in a language whose tests Defined can find.
func IsSource(file string) bool { return definitions()[path.Ext(file)] != nil }

// IsHandwritten reports whether a file is settings or source that a build would not have written.
// JavaScript is left out, because compilers put it beside its TypeScript.
func IsHandwritten(file string) bool {
	return IsSettings(file) || IsSource(file) && !matchesName([]string{"*" + script}, file)
}

// Defined returns the function names or titles of the tests that a source file plainly defines. It
// misses tests that are made at run time, so it serves only to explain what a run showed.
func Defined(file string, source []byte) []string {
	pattern := definitions()[path.Ext(file)]
	if pattern == nil {
		return nil
	}
	var names []string
	for _, match := range pattern.FindAllSubmatch(source, -1) {
		names = append(names, string(slices.Concat(match[1:]...)))
	}
	return names
}

var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_.@+/\\-]*[\pL\pN_]\.[a-z]{1,4}\b`) })

// Mentioned returns those of the files that a compiler's or a runner's text names, in the order of
// their first mention. The text's paths may start at dir, or at some folder below it.
func Mentioned(text, dir string, files []string) []string {
	var mentioned []string
	for _, name := range mention().FindAllString(text, -1) {
		name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
		found := slices.IndexFunc(files, func(file string) bool { return file == path.Join(dir, name) })
		if found < 0 {
			found = slices.IndexFunc(files, func(file string) bool { return strings.HasSuffix("/"+file, "/"+name) })
		}
		if found >= 0 && !slices.Contains(mentioned, files[found]) {
			mentioned = append(mentioned, files[found])
		}
	}
	return mentioned
}
