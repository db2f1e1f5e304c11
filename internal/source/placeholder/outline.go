package placeholder

import (
	"slices"
	"strings"
	"sync"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/lexer"
)

// outline follows by indentation which blocks a line is in, to tell a stub's function and class.
type outline struct {
	content string
	// marksAbstract is set if the file has a decorator for abstract methods, so that one without it is not.
	marksAbstract bool
	// overridden searches the file once, for the first stub in a class.
	overridden func() map[method]bool
	// blocks ends with the line that was entered last.
	blocks []block
}

func newOutline(content string) outline {
	return outline{
		content:       content,
		marksAbstract: strings.Contains(content, "abstractmethod"),
		overridden:    sync.OnceValue(func() map[method]bool { return overriddenIn(content) }),
	}
}

// block is a line that the more indented lines below it belong to.
type block struct {
	indent int
	// header is the start of the line, without its indentation.
	header string
	// start is the offset of the line, or of the first decorator above it.
	start int
}

const (
	// maxHeader is how much of a line is read to tell what it declares.
	maxHeader = 300
	// maxDepth is how many blocks around a line are looked at.
	maxDepth = 8
)

func (o *outline) enter(l line) {
	b := block{l.indent, l.text[l.indent:min(len(l.text), l.indent+maxHeader)], l.start}
	// The end of a long signature or string, and a brace on its own line, go on with the block above.
	if strings.IndexByte("){`", b.header[0]) >= 0 || strings.HasPrefix(b.header, `"""`) || strings.HasPrefix(b.header, "'''") {
		return
	}
	for len(o.blocks) > 0 && o.blocks[len(o.blocks)-1].indent >= b.indent {
		if last := o.blocks[len(o.blocks)-1]; last.indent == b.indent && last.header[0] == '@' {
			b.start = last.start
		}
		o.blocks = o.blocks[:len(o.blocks)-1]
	}
	o.blocks = append(o.blocks, b)
}

// openCall returns the line above the current one that ends by opening a call, if there is one.
func (o *outline) openCall() string {
	if len(o.blocks) >= 2 {
		if header := o.blocks[len(o.blocks)-2].header; strings.HasSuffix(header, "(") {
			return header
		}
	}
	return ""
}

var (
	functionHeader = lazy.Compile(`\b(?:def|func|fn|fun|function|sub)\b|^[\w\s<>\[\],.*&:?#]+\(`)
	keyword        = lazy.Compile(`^(?:if|elif|elsif|else|unless|when|for|while|switch|match|case|with|try|catch|except|raise|throw|return|panic|fatalError|error|TODO)\b`)
	branch         = lazy.Compile(`^(?:\} ?)?(?:if|elif|elsif|else|unless|when|switch|match|case|default|except|catch)\b| (?:if|unless) `)
	classHeader    = lazy.Compile(`^(?:\w+ )*(?:class|module|trait|interface) `)
)

// enclosing returns the index of the innermost function around the current line, or -1.
func (o *outline) enclosing() int {
	for i := len(o.blocks) - 1; i >= max(0, len(o.blocks)-maxDepth); i-- {
		if header := o.blocks[i].header; functionHeader.MatchString(header) && !keyword.MatchString(header) && !classHeader.MatchString(header) {
			return i
		}
	}
	return -1
}

// function returns the start of the line that declares the current function, up to its parameters.
func (o *outline) function() string {
	i := o.enclosing()
	if i < 0 {
		return ""
	}
	header := o.blocks[i].header
	if parameters := strings.LastIndexByte(header, '('); parameters >= 0 {
		return header[:parameters]
	}
	return header
}

// class returns the line that declares the class of the function at an index, or "".
func (o *outline) class(function int) string {
	for i := function - 1; i >= max(0, function-2); i-- {
		if classHeader.MatchString(o.blocks[i].header) {
			return o.blocks[i].header
		}
	}
	return ""
}

// statement returns the start of a line, and of the next one if a call's arguments are there.
func (o *outline) statement(l line) string {
	end := l.start + min(len(l.text), maxHeader)
	if strings.HasSuffix(l.text, "(") && l.next < len(o.content) {
		end = min(lexer.LineEnd(o.content, l.next), end+maxHeader)
	}
	return o.content[l.start:end]
}

// inBranch reports whether the current line runs for only some of its function's inputs.
func (o *outline) inBranch() bool {
	from := max(o.enclosing()+1, len(o.blocks)-maxDepth)
	return slices.ContainsFunc(o.blocks[from:], func(b block) bool { return branch.MatchString(b.header) })
}
