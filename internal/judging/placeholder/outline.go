package placeholder

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// outline follows by indentation which blocks a line is in, to tell an abstract method from a stub.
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
	// maxMethod is how far above a stub a sign of an abstract method is looked for.
	maxMethod = 8 << 10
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
	functionHeader = regexp.MustCompile(`\b(?:def|func|fn|fun|function|sub)\b|^[\w\s<>\[\],.*&:?#]+\(`)
	keyword        = regexp.MustCompile(`^(?:if|elif|elsif|else|unless|when|for|while|switch|match|case|with|try|catch|except|raise|throw|return|panic|fatalError|error|TODO)\b`)
	branch         = regexp.MustCompile(`^(?:\} ?)?(?:if|elif|elsif|else|unless|when|switch|match|case|default|except|catch)\b| (?:if|unless) `)
	// functionName matches the name behind def, or one before parameters and a brace.
	functionName = regexp.MustCompile(`\bdef (\w+)|(\w+)\([^)]*\)[^(){]*\{`)
	className    = regexp.MustCompile(`^(?:\w+ )*class (\w+)`)
	word         = regexp.MustCompile(`\w+`)
	// testDouble matches a class, or the receiver of a Go method, that is named as a stand-in for tests is.
	testDouble  = regexp.MustCompile(`(?:\bclass _?|^func \((?:\w+ )?\*?)(?:[Ff]ake|[Mm]ock|[Dd]ummy)[A-Z]`)
	classHeader = regexp.MustCompile(`^(?:\w+ )*(?:class|module|trait|interface) `)
	// abstractClass matches a class that is one by its name or by what it derives from.
	abstractClass     = regexp.MustCompile(`\b(?:class|module) (?:_?(?:Base|Abstract)\w*|\w+(?:Base|Interface|Mixin))\b|\b(?:ABC|ABCMeta|Protocol)\b`)
	abstractDecorator = regexp.MustCompile(`@(?:\w+\.)?(?:abstract|overload|singledispatch)`)
	// abstractWords matches a doc or a message that leaves a method to subclasses.
	abstractWords = regexp.MustCompile(`(?i)\babstract (?:method|class|base)|sub-?class|(?:child|derived) class|be overrid|\bmust implement|\boverride (?:this|me|in)\b`)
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
	return header[:max(0, strings.LastIndexByte(header, '('))]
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
		end = min(lineEnd(o.content, l.next), end+maxHeader)
	}
	return o.content[l.start:end]
}

// inBranch reports whether the current line runs for only some of its function's inputs.
func (o *outline) inBranch() bool {
	from := max(o.enclosing()+1, len(o.blocks)-maxDepth)
	return slices.ContainsFunc(o.blocks[from:], func(b block) bool { return branch.MatchString(b.header) })
}

func (o *outline) inTestDouble() bool {
	i := o.enclosing()
	return i >= 0 && (testDouble.MatchString(o.blocks[i].header) || testDouble.MatchString(o.class(i)))
}

// inAbstractMethod reports a function that others are meant to override.
func (o *outline) inAbstractMethod(l line) bool {
	i := o.enclosing()
	if i < 0 {
		return false
	}
	end := l.start + len(o.statement(l))
	function, class := o.content[max(o.blocks[i].start, end-maxMethod):end], o.class(i)
	switch {
	case abstractDecorator.MatchString(function):
		return true
	case class == "":
		return false
	}
	return abstractWords.MatchString(function) || !o.marksAbstract && abstractClass.MatchString(class) ||
		o.overridden()[method{submatch(className, class), submatch(functionName, o.blocks[i].header)}]
}

// method is a function's name, with the name of a class.
type method struct{ class, name string }

// overriddenIn lists each method that a class of the file declares, under each class that it derives from.
func overriddenIn(content string) map[method]bool {
	overridden := map[method]bool{}
	var bases []string
	for text := range strings.Lines(content) {
		header := strings.TrimSpace(text[:min(len(text), maxHeader)])
		if strings.Contains(header, "class ") && classHeader.MatchString(header) {
			bases = word.FindAllString(className.ReplaceAllString(header, ""), maxDepth)
		} else if len(bases) > 0 {
			name := submatch(functionName, header)
			for _, base := range bases {
				overridden[method{base, name}] = name != ""
			}
		}
	}
	return overridden
}

// submatch returns what the one group that took part in a match caught.
func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}
