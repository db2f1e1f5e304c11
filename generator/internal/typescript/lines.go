package typescript

import "strings"

// quoteLines is quote for a property that holds a long text. Each line of the text is a line of
// source, so that a change to one of them makes a small diff.
func quoteLines(text string) string {
	if !strings.Contains(text, "\n") {
		return quote(text)
	}
	var source strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		source.WriteString("    " + quote(line) + ",\n")
	}
	return "[\n" + source.String() + `  ].join("\n")`
}
