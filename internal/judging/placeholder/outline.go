package placeholder

import (
	"regexp"
	"slices"
	"strings"
)

// outline follows by indentation which blocks a line is in, to tell an abstract method from a stub.
type outline struct {
	content string
	// marksAbstract is set if the file has a decorator for abstract methods, so that one without it is not.
	marksAbstract bool
	// blocks ends with the line that was entered last.
	blocks []block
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
	// maxMethod is how far above a stub a sign of an abstract method is looked for.
	maxMethod = 8 << 10
)

func (o *outline) enter(l line, indent int) {
	b := block{indent, l.text[indent:min(len(l.text), indent+maxHeader)], l.start}
	// The end of a long signature or string, and a brace on its own line, go on with the block above.
	if strings.IndexByte("){`", b.header[0]) >= 0 || strings.HasPrefix(b.header, `"""`) || strings.HasPrefix(b.header, "'''") {
		return
	}
	for len(o.blocks) > 0 && o.blocks[len(o.blocks)-1].indent >= indent {
		if last := o.blocks[len(o.blocks)-1]; last.indent == indent && last.header[0] == '@' {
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
	functionHeader = regexp.MustCompile(`\b(?:def|func|fn|fun|function|sub)\b|^[\w\s<>\[\],.*&:?#]+\(`)
	statement      = regexp.MustCompile(`^(?:if|elif|else|for|while|switch|match|case|with|try|catch|except|raise|throw|return|panic|fatalError|error|TODO)\b`)
	classHeader    = regexp.MustCompile(`^(?:\w+ )*(?:class|module|trait|interface) `)
	// abstractClass matches a class that is one by its name or by what it derives from.
	abstractClass = regexp.MustCompile(`\b(?:class|module) (?:_?(?:Base|Abstract)\w*|\w+(?:Base|Interface|Mixin))\b|\b(?:ABC|ABCMeta|Protocol)\b`)
	// abstractMark matches a decorator, a doc or a message that leaves a method to subclasses.
	abstractMark = regexp.MustCompile(`(?i)@(?:\w+\.)?(?:abstract|overload)|\babstract (?:method|class|base)|sub-?class|(?:child|derived) class|be overrid|\boverride (?:this|me|in)\b`)
)

// enclosing returns the index of the innermost function around the current line, or -1.
func (o *outline) enclosing() int {
	for i := len(o.blocks) - 1; i >= max(0, len(o.blocks)-maxDepth); i-- {
		if header := o.blocks[i].header; functionHeader.MatchString(header) && !statement.MatchString(header) && !classHeader.MatchString(header) {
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
	return header[:max(0, strings.LastIndexByte(header, '('))]
}

func (o *outline) inAbstractMethod(l line) bool {
	i := o.enclosing()
	if i < 1 || !slices.ContainsFunc(o.blocks[max(0, i-2):i], func(b block) bool { return classHeader.MatchString(b.header) }) {
		return false
	}
	end := l.start + min(len(l.text), maxHeader)
	// A message may be on the line below the one that raises it.
	if strings.HasSuffix(l.text, "(") {
		end = min(len(o.content), end+maxPhrase)
	}
	if abstractMark.MatchString(o.content[max(o.blocks[i].start, end-maxMethod):end]) {
		return true
	}
	return !o.marksAbstract && abstractClass.MatchString(o.blocks[i-1].header)
}
