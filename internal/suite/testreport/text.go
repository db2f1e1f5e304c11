package testreport

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// excerpt keeps the start and the end of a text of any length. A failure's cause is at the start for
// some runners and at the end for others.
type excerpt struct {
	head, tail []byte
	dropped    bool
}

const half = maxMessage / 2

func (e *excerpt) add(text string) {
	room := min(half-len(e.head), len(text))
	e.head = append(e.head, text[:room]...)
	text = text[room:]
	if over := len(e.tail) + len(text) - half; over > 0 {
		e.dropped = true
		fromTail := min(over, len(e.tail))
		e.tail = append(e.tail[:0], e.tail[fromTail:]...)
		text = text[over-fromTail:]
	}
	e.tail = append(e.tail, text...)
}

func (e *excerpt) size() int { return len(e.head) + len(e.tail) }

func (e *excerpt) String() string {
	if e.dropped {
		return string(e.head) + gap + string(e.tail)
	}
	return string(e.head) + string(e.tail)
}

const gap = "\n...\n"

var colors = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(\[[0-9;]*[A-Za-z]|\(B)`) })

// plainLine returns a line without its colors and its ending.
func plainLine(line []byte) string {
	if bytes.IndexByte(line, '\x1b') >= 0 {
		line = colors().ReplaceAll(line, nil)
	}
	return string(bytes.TrimRight(line, "\r\n"))
}

// Excerpt returns a runner's text without colors, and without its middle if it is long.
func Excerpt(text string) string {
	if strings.Contains(text, "\x1b") {
		text = colors().ReplaceAllString(text, "")
	}
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if len(text) > maxMessage+len(gap) {
		text = text[:half] + gap + text[len(text)-half:]
	}
	return strings.Clone(strings.ToValidUTF8(text, "\uFFFD"))
}

// cut returns a copy of the text's start, so that a short name does not keep a long line in memory.
func cut(text string, limit int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), limit)], "\uFFFD"))
}

// withoutFrames drops the lines of a stack trace that are inside the runner or the language.
func withoutFrames(message string) string {
	var kept strings.Builder
	for line := range strings.Lines(message) {
		frame, isFrame := strings.CutPrefix(strings.TrimSpace(line), "at ")
		if !isFrame || !isForeignFrame(frame) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func isForeignFrame(frame string) bool {
	has := func(text string) bool { return strings.Contains(frame, text) }
	inNode := has("node:") || has("node_modules") || strings.HasSuffix(frame, "(<anonymous>)")
	return inNode || has("org.junit.") || has("java.base/") || has("org.gradle.")
}

// isScript reports whether a test's name is the path of a JavaScript or TypeScript file, which is how
// their runners name a file that reported no tests.
func isScript(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	switch name[dot+1:] {
	case "js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx":
		absolute := strings.HasPrefix(name, "/") || strings.Index(name, `:\`) == 1
		return dot > 0 && (absolute || !strings.Contains(name, " "))
	}
	return false
}
