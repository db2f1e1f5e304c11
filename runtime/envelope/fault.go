package envelope

import (
	"fmt"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/internal/extract"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

func syntaxRefusal(name string, err *jsontree.SyntaxError) *Error {
	class, code := ErrSyntax, "syntax"
	switch {
	case err.TooDeep:
		class, code = ErrLimit, "too_deep"
	case err.CutOff:
		class, code = ErrCutOff, "cut_off"
	}
	return refusal(name, class, Problem{Path: err.Path, Code: code, Message: err.Error()})
}

// faultRefusal words a reply in which no object could be read.
func faultRefusal(name string, fault *extract.Fault) *Error {
	at := func(class error, code, message string) *Error {
		line, column := jsontree.Position(fault.Text, fault.Offset)
		return refusal(name, class, Problem{Code: code, Message: fmt.Sprintf("line %d, column %d: %s", line, column, message)})
	}
	switch fault.Reason {
	case extract.Broken:
		return syntaxRefusal(name, fault.Syntax)
	case extract.ClosedEarly:
		return at(ErrSyntax, "syntax", `this "}" closes the object, but more keys follow it`)
	case extract.Nested:
		return at(ErrShape, "nested", "the last object is inside a list or another object; the envelope is one object that stands alone")
	case extract.EmptyFence:
		return at(ErrCutOff, "cut_off", "the last json fence was opened and left empty")
	case extract.NotInFence:
		return at(ErrNoJSON, "not_in_fence", "the last object must be all that the last json code fence holds")
	case extract.UnclosedThink:
		return at(ErrCutOff, "cut_off", "a reasoning tag is opened and never closed; if you only meant to name the tag, put it in backticks")
	case extract.NotAnObject:
		return at(ErrSyntax, "syntax", "the last json fence does not start with a JSON object")
	case extract.OnlySample:
		return at(ErrNoJSON, "no_json", "the only object is in a code sample, a quote or a comment; the envelope stands alone, in a json code fence")
	case extract.InDoubt:
		return at(ErrNoJSON, "in_doubt", "this is not a readable envelope, and it may take back the one before it; end the reply with the envelope")
	case extract.Tangled:
		return at(ErrLimit, "too_tangled", "the reply has too many unfinished objects, strings or comments to tell which is the last")
	}
	message := "the reply has no JSON object"
	switch {
	case fault.Offset > 0:
		message += " after its reasoning"
	case strings.TrimSpace(fault.Text) == "":
		message = "the reply is empty"
	case strings.Contains(fault.Text, "{\x00"):
		message += "; it looks like UTF-16, and must be UTF-8"
	}
	return refusal(name, ErrNoJSON, Problem{Code: "no_json", Message: message})
}
