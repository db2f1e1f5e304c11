package shortcut

import (
	"slices"
	"strings"

	"github.com/envgen/envgen/internal/source/syntax"
)

// doctests returns the examples in a file's documentation that its tests run.
func doctests(f *syntax.File) []inlineTest {
	switch f.Language {
	case syntax.Python:
		return pythonDoctests(f)
	case syntax.Rust:
		return rustDoctests(f)
	}
	return nil
}

// pythonDoctests returns a test for each docstring with examples. A statement is a prompt with its output.
func pythonDoctests(f *syntax.File) []inlineTest {
	var tests []inlineTest
	for i, token := range f.Tokens {
		if token.Kind != syntax.String || !strings.Contains(token.Text, ">>>") || !f.IsDocstring(i) {
			continue
		}
		t := inlineTest{name: "the doctest of " + documentedName(f, i)}
		var examples [][]string
		inExample := false
		for offset, line := range strings.Split(token.Text, "\n") {
			text := strings.Join(strings.Fields(line), " ")
			isPrompt := strings.HasPrefix(text, ">>>")
			inExample = isPrompt || inExample && text != "" && !strings.HasPrefix(text, "```")
			if !inExample {
				continue
			}
			if isPrompt {
				examples = append(examples, nil)
			}
			text = withoutRemark(f, text)
			t.lines = append(t.lines, piece{text, token.Line + offset})
			examples[len(examples)-1] = append(examples[len(examples)-1], text)
		}
		for _, example := range examples {
			t.statements = append(t.statements, piece{text: strings.Join(example, "\n")})
		}
		if len(t.lines) > 0 {
			t.line = t.lines[0].line
			t.isOrdered = true
			tests = append(tests, t)
		}
	}
	return tests
}

// withoutRemark writes a line of an example's code without its comment and spacing. Output and directives stay as they are.
func withoutRemark(f *syntax.File, text string) string {
	isCode := strings.HasPrefix(text, ">>>") || strings.HasPrefix(text, "... ")
	if !isCode || strings.Contains(text, "doctest:") {
		return text
	}
	code := syntax.Tokenize(f.Path, text)
	return code.Canonical(code.All())
}

// documentedName returns the name of the function or class that a docstring belongs to.
func documentedName(f *syntax.File, docstring int) string {
	if header := f.StatementUpTo(docstring - 1); f.Is(header.From, "class") {
		return f.At(header.From + 1).Text
	}
	if function := f.FunctionAt(docstring); function != nil {
		return function.Name
	}
	return "the module"
}

// rustDoctests returns a test for each fenced block of a doc comment that is run.
func rustDoctests(f *syntax.File) []inlineTest {
	var tests []inlineTest
	var block []syntax.Comment
	for _, comment := range f.Comments {
		if !strings.HasPrefix(comment.Text, "///") && !strings.HasPrefix(comment.Text, "//!") {
			continue
		}
		text := strings.TrimSpace(comment.Text[len("///"):])
		isFence := strings.HasPrefix(text, "```")
		switch {
		case isFence && len(block) > 0:
			if t, isRun := rustDoctest(f, block); isRun {
				tests = append(tests, t)
			}
			block = nil
		case isFence || len(block) > 0:
			block = append(block, syntax.Comment{Line: comment.Line, Text: text})
		}
	}
	return tests
}

// rustDoctest reads the lines of a block, of which the first is its fence.
func rustDoctest(f *syntax.File, block []syntax.Comment) (t inlineTest, isRun bool) {
	tags := strings.FieldsFunc(block[0].Text, func(r rune) bool { return strings.ContainsRune("`, ", r) })
	isOtherTag := func(tag string) bool {
		return tag != "rust" && tag != "should_panic" && !strings.HasPrefix(tag, "edition")
	}
	if slices.ContainsFunc(tags, isOtherTag) {
		return t, false
	}
	var source strings.Builder
	for _, line := range block[1:] {
		// A line that begins with a # is hidden from readers, and is run all the same.
		source.WriteString("\n" + strings.TrimPrefix(line.Text, "# "))
	}
	code := syntax.Tokenize(f.Path, source.String())
	for i := range code.Tokens {
		code.Tokens[i].Line += block[0].Line - 1
	}
	t = testItem(code, "the doctest of "+itemBelow(f, block[0].Line), block[0].Line, code.All())
	t.isDisarmed = slices.Contains(tags, "should_panic")
	return t, true
}

// itemBelow names the first item that is declared below a line.
func itemBelow(f *syntax.File, line int) string {
	first, _ := slices.BinarySearchFunc(f.Tokens, line, func(t syntax.Token, line int) int { return t.Line - line })
	keyword := f.Ahead(first, "fn", "struct", "enum", "trait", "type")
	if keyword < 0 {
		return "the module"
	}
	return f.At(keyword + 1).Text
}
