package placeholder

import (
	"cmp"
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
)

// This file tells the functions that are written as stubs on purpose: abstract methods and test doubles.

// maxMethod is how far above a stub a sign of an abstract method is looked for.
const maxMethod = 8 << 10

var (
	// abstractClass matches a class that is one by its name or by what it derives from.
	abstractClass     = lazy.Compile(`\b(?:class|module) (?:_?(?:Base|Abstract)\w*|\w+(?:Base|Interface|Mixin))\b|\b(?:ABC|ABCMeta|Protocol)\b`)
	abstractDecorator = lazy.Compile(`@(?:\w+\.)?(?:abstract|overload|singledispatch)`)
	// abstractWords matches a doc or a message that leaves a method to subclasses.
	abstractWords = lazy.Compile(`(?i)\babstract (?:method|class|base)|sub-?class|(?:child|derived) class|be overrid|\bmust implement|\boverride (?:this|me|in)\b`)
	// functionName matches the name behind def, or one before parameters and a brace.
	functionName = lazy.Compile(`\bdef (\w+)|(\w+)\([^)]*\)[^(){]*\{`)
	className    = lazy.Compile(`^(?:\w+ )*class (\w+)`)
	word         = lazy.Compile(`\w+`)
	// testDouble matches a class, or the receiver of a Go method, that is named as a stand-in for tests is.
	testDouble = lazy.Compile(`(?:\bclass _?|^func \((?:\w+ )?\*?)(?:[Ff]ake|[Mm]ock|[Dd]ummy)[A-Z]`)
)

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
			bases = word().FindAllString(className().ReplaceAllString(header, ""), maxDepth)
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
func submatch(pattern lazy.Regexp, text string) string {
	if match := pattern().FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}
