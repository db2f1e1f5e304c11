package settings

import (
	"encoding/xml"
	"path"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/lexer"
	"github.com/envgen/envgen/internal/source/syntax"
)

// codeLines returns a file's lines with their comments blanked.
func codeLines(file, content string) []string {
	language := lexer.LanguageOf(file)
	if language.Unknown && path.Ext(file) != ".xml" {
		language = lexer.LanguageOf("settings.ini")
	}
	code := []byte(content)
	for i, role := range lexer.Roles(content, language) {
		if role == lexer.Comment && code[i] != '\n' {
			code[i] = ' '
		}
	}
	return strings.Split(string(code), "\n")
}

// assignment matches a key with its value, in INI, TOML or YAML.
var assignment = lazy.Compile(`^("[^"]*"|'[^']*'|[\w@/.*-]+)\s*(?:=|:(?:\s|$))\s*(.*)$`)

// level is a key or a list's element that the more indented lines below it belong to.
type level struct {
	indent int
	path   []string
	step   *step
}

// markKeys are the keys whose values tell one step from another.
var markKeys = syntax.WordsOf("name run uses script command")

// readIndented reads INI, TOML and YAML.
func readIndented(file, content string) []setting {
	var all []setting
	levels := []level{{indent: -1}}
	lines := codeLines(file, content)
	for number := 0; number < len(lines); number++ {
		text := strings.TrimSpace(lines[number])
		indent := len(lines[number]) - len(strings.TrimLeft(lines[number], " \t"))
		if text == "" || text[0] == ';' {
			continue
		}
		if indent == 0 && text[0] == '[' {
			levels = []level{{indent: -1, path: dotted(nil, strings.Trim(text, "[]"))}}
			continue
		}
		text, isElement := strings.CutPrefix(text, "- ")
		if isElement {
			// An element may be as far left as its list's key.
			indent++
		}
		for levels[len(levels)-1].indent >= indent {
			levels = levels[:len(levels)-1]
		}
		current := levels[len(levels)-1]
		if isElement {
			current = level{indent, current.path, &step{}}
			levels = append(levels, current)
			indent++
		}
		line := number + 1
		if match := assignment().FindStringSubmatch(text); match != nil {
			current = level{indent, dotted(current.path, match[1]), current.step}
			levels = append(levels, current)
			text = match[2]
		}
		if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
			text, number = bracketed(text, lines, number)
			all = append(all, readBrackets(text, current.path, line)...)
			continue
		}
		for value := range strings.SplitSeq(text, ",") {
			if value = unquote(value); value != "" {
				all = append(all, setting{current.path, value, line, current.step})
			}
		}
	}
	for _, s := range all {
		isMark := markKeys[s.key()] && strings.Trim(s.value, "|>-") != ""
		if isMark && s.step != nil && len(s.step.marks) < maxDepth {
			s.step.marks = append(s.step.marks, s.value)
		}
	}
	return all
}

// dotted adds each part of a key such as tool.ruff to a path.
func dotted(parents []string, key string) []string {
	if strings.ContainsAny(key, `"'/*`) {
		return below(parents, key)
	}
	for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' || r == ':' }) {
		parents = below(parents, part)
	}
	return parents
}

// bracketed returns a value that starts on one line and goes on until its brackets close, and its last line.
func bracketed(start string, lines []string, number int) (value string, last int) {
	depth := func(text string) int {
		return strings.Count(text, "[") + strings.Count(text, "{") - strings.Count(text, "]") - strings.Count(text, "}")
	}
	parts := []string{start}
	for open := depth(start); open > 0 && number+1 < len(lines); open += depth(lines[number]) {
		number++
		parts = append(parts, lines[number])
	}
	return strings.Join(parts, "\n"), number
}

// readBrackets reads JSON, the objects in JavaScript, Gradle's blocks, and the inline values of TOML and YAML.
func readBrackets(content string, parents []string, firstLine int) []setting {
	f := syntax.Tokenize("settings.js", content)
	// paths has the path inside each bracket, and -1 stands for the top.
	paths := map[int][]string{-1: parents}
	var all []setting
	for i := 0; i < len(f.Tokens); i++ {
		token := f.Tokens[i]
		at := paths[token.Parent]
		if f.Is(i-1, ":", "=") || f.Is(i, "{", "(") && f.At(i-1).Kind == syntax.Word {
			at = below(at, keyBefore(f, i))
		} else if f.At(i-1).Kind == syntax.Word && !token.StartsLine && token.Kind != syntax.Mark {
			// Gradle sets a value with no sign between, as in "ignoreFailures true".
			at = below(at, f.At(i-1).Text)
		}
		switch {
		case f.Is(i, "{", "[", "("):
			paths[i] = at
		case token.Kind != syntax.Mark && !f.Is(i+1, ":", "=", "{", "("):
			value := token.Text
			if f.Is(i-1, "-") && token.Kind == syntax.Number {
				at = below(paths[token.Parent], keyBefore(f, i-1))
				value = "-" + value
			}
			// Only the first element of a rule's list is its level. The rest are its options.
			if f.Is(token.Parent, "[") && token.Parent != i-1 && isLevel(f.At(token.Parent+1).Text) {
				continue
			}
			all = append(all, setting{path: at, value: value, line: token.Line + firstLine - 1})
		}
	}
	return all
}

func keyBefore(f *syntax.File, value int) string {
	if f.Is(value-1, ":", "=") {
		value--
	}
	return f.At(value - 1).Text
}

// readTags reads XML as far as it is well formed. Checkstyle's name and value attributes count as a key and its value.
func readTags(content string) []setting {
	var all []setting
	open := [][]string{nil}
	decoder := xml.NewDecoder(strings.NewReader(content))
	decoder.Strict = false
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return all
		}
		line, _ := decoder.InputPos()
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, below(current, token.Name.Local))
			if len(token.Attr) == 2 && token.Attr[0].Name.Local == "name" {
				all = append(all, setting{path: below(current, token.Attr[0].Value), value: token.Attr[1].Value, line: line})
			}
		case xml.EndElement:
			open = open[:max(1, len(open)-1)]
		case xml.CharData:
			if value := strings.TrimSpace(string(token)); value != "" {
				all = append(all, setting{path: current, value: value, line: line})
				// What follows a Maven plugin's name is that plugin's.
				if strings.HasSuffix(all[len(all)-1].place(), "plugin.artifactid") && len(open) > 2 {
					open[len(open)-2] = below(open[len(open)-2], value)
				}
			}
		}
	}
}
