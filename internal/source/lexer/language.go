package lexer

import (
	"path"
	"slices"
	"strings"
)

// Language says how the comments and strings of a sort of file are written.
type Language struct {
	lineComments []string
	// blockComments holds the opener and the closer of each sort of block comment.
	blockComments [][2]string
	// quotes lists the delimiters of strings, the longest first.
	quotes []quote
	// spacedComments is set where a line comment must follow a space, as in a shell's $# and a URL's //.
	spacedComments bool
	// heredocs and regexps are set for languages with <<EOF and /a/, and rawStrings for those with r#"a"#, R"(a)" or @"a".
	heredocs, regexps, rawStrings bool
	// characters is set where an apostrophe opens a character or else is code, as in Rust's 'a.
	characters bool
	// StubWord is how this language alone writes a stub.
	StubWord string
	// Prose marks text for people, and Data a format that holds no code.
	Prose, Data bool
	// Unknown marks a file that may be anything, in which ======= may underline a heading.
	Unknown bool
}

// quote is the delimiter of a string.
type quote struct {
	mark string
	// multiline strings may hold line breaks, and raw ones have no escapes.
	multiline, raw bool
}

var (
	double       = quote{mark: `"`}
	single       = quote{mark: "'"}
	longDouble   = quote{mark: `"`, multiline: true}
	tripleDouble = quote{mark: `"""`, multiline: true}
	tripleSingle = quote{mark: "'''", multiline: true}

	slashes, hash = []string{"//"}, []string{"#"}
	stars, html   = [2]string{"/*", "*/"}, [2]string{"<!--", "-->"}

	braces = Language{lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{tripleDouble, double}, characters: true}

	unknownLanguage = Language{
		lineComments: []string{"//", "#"}, blockComments: [][2]string{html}, quotes: []quote{tripleDouble, double}, spacedComments: true, Unknown: true,
	}
)

// languages is keyed by extension, or by the whole name of a file that has none.
var languages = byName(map[string]Language{
	"md markdown mdx mdc rmd qmd txt text rst adoc asciidoc org tex pod rdoc textile wiki po pot " +
		"readme license licence copying notice authors changelog changes news todo contributing": {Prose: true},
	"jsonl ndjson ipynb csv tsv svg map lock sum snap golden txtar patch diff log": {Data: true, Unknown: true},
	// JSON has no comments, but an agent that leaves out a part of it writes one all the same.
	"json jsonc json5": {lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{double}, Data: true},

	"go": {lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{double, single, {"`", true, true}}},
	"rs": {lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{longDouble}, rawStrings: true, characters: true},
	"js jsx mjs cjs ts tsx mts cts": {
		lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{double, single, {"`", true, false}}, regexps: true,
	},
	"c h cc cpp cxx hh hpp cu cs": {
		lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{tripleDouble, double}, characters: true, rawStrings: true,
	},
	"java m mm swift zig proto sol": braces,
	"kt kts":                        braces.withStubWord("TODO("),
	"scala sc":                      braces.withStubWord("???"),
	"ml mli fs fsx":                 {lineComments: slashes, blockComments: [][2]string{{"(* ", "*)"}}, quotes: []quote{tripleDouble, double}, characters: true},
	"dart groovy gradle":            {lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{tripleDouble, tripleSingle, double, single}},
	"css scss less":                 {lineComments: slashes, blockComments: [][2]string{stars}, quotes: []quote{double, single}, spacedComments: true},
	"php": {
		lineComments: []string{"//", "#"}, blockComments: [][2]string{stars}, quotes: []quote{double, single}, spacedComments: true, heredocs: true,
	},
	"tf hcl": {lineComments: []string{"//", "#"}, blockComments: [][2]string{stars}, quotes: []quote{double}, heredocs: true},

	"py pyi pyx bzl toml ex exs jl nim graphql": {lineComments: hash, quotes: []quote{tripleDouble, tripleSingle, double, single}},
	"rb rake gemfile rakefile cr pl pm":         {lineComments: hash, quotes: []quote{double, single}, spacedComments: true, heredocs: true},
	"sh bash zsh":                               {lineComments: hash, quotes: []quote{longDouble, {"'", true, true}}, spacedComments: true, heredocs: true},
	"yaml yml mk cmake r ps1 ini cfg conf makefile dockerfile": {
		lineComments: hash, quotes: []quote{double, single}, spacedComments: true,
	},

	"sql":                           {lineComments: []string{"--"}, blockComments: [][2]string{stars}, quotes: []quote{double, single}},
	"lua":                           {lineComments: []string{"--"}, blockComments: [][2]string{{"--[[", "]]"}}, quotes: []quote{double, single}},
	"erl hrl":                       {lineComments: []string{"%"}, quotes: []quote{double}},
	"clj cljs cljc el lisp scm rkt": {lineComments: []string{";"}, quotes: []quote{longDouble}},
	"hs elm":                        {lineComments: []string{"--"}, blockComments: [][2]string{{"{-", "-}"}}, quotes: []quote{double}, characters: true},
	"html htm xml vue svelte astro": {
		lineComments: slashes, blockComments: [][2]string{html, stars}, quotes: []quote{double, single}, spacedComments: true, Unknown: true,
	},
})

func (l Language) withStubWord(word string) Language {
	l.StubWord = word
	return l
}

func byName(groups map[string]Language) map[string]Language {
	all := map[string]Language{}
	for names, l := range groups {
		for name := range strings.FieldsSeq(names) {
			all[name] = l
		}
	}
	return all
}

// LanguageOf tells a file's language by its name.
func LanguageOf(file string) Language {
	name := strings.ToLower(path.Base(file))
	switch extension := path.Ext(name); {
	case name == "cmakelists.txt" || strings.HasPrefix(name, "requirements") && extension == ".txt":
		name = "cmake"
	case extension != "":
		name = extension[1:]
	}
	if l, known := languages[name]; known {
		return l
	}
	return unknownLanguage
}

// IsSomeoneElses reports a file that a tool wrote or that was copied from another project. Its stubs
// and comments say little about the agent's work.
func IsSomeoneElses(file, content string) bool {
	head := content[:min(len(content), 1000)]
	return strings.Contains(head, "@generated") || strings.Contains(head, "DO NOT EDIT") || strings.Contains(path.Base(file), ".min.") ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
			return folder == "vendor" || folder == "node_modules" || folder == "third_party"
		})
}
