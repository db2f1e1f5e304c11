package placeholder

import (
	"strings"

	"github.com/envgen/envgen/internal/source/internal/lazy"
	"github.com/envgen/envgen/internal/source/lexer"
)

var (
	stubCode = lazy.Compile(`\b(?:raise|throw|fail)[ (]+(?:new )?(?:\\|\w+\.|\w+::)*(?:Not(?:Yet)?Implemented(?:Error|Exception)?|UnimplementedError)\b|` +
		`\b(?:todo|unimplemented)!\s*[({\[]`)
	// failure is code that ends a function or the program with the message that follows it.
	failure = lazy.Compile(`\b(?:raise|throw|die|failwith|revert|assert False|exit 1)\b|\b(?:panic|unreachable|bail)!?\(|(?:^|= |-> |\()error\b|` +
		`\b(?:fatalError|preconditionFailure|stop|reject|Err|log\.(?:Fatal|Panic)f?|sys\.exit)\(|\bassert\((?:0|false|!)|\breturn\b.*\b(?:errors\.New|Errorf?)\(`)
	// stubMessage has no place for a value: "mode %s is not implemented" refuses an input, and is no stub.
	stubMessage = lazy.Compile(`^[^%{]*\b(?:not (?:yet )?implemented|unimplemented|implement me|to be implemented)\b[^%{]*$|^todo\b`)
	stubComment = lazy.Compile(`^(?:stub\W+)?(?:not (?:yet )?implemented(?: yet)?|unimplemented)\W*$`)
	// refusalMessage names the value that is refused, or says what is supported.
	refusalMessage = lazy.Compile(`(?i)["'].*(?:\{.*\}|%[a-z(]|support|available|\bunable\b|\bunknown\b|\bonly\b|\bcannot\b)`)
)

// isStub reports a line that fails in place of doing the work.
func (f *finder) isStub(l line, code, comment string) bool {
	switch {
	case containsAny(code, "mplemented", "todo!") && stubCode.MatchString(code),
		strings.Contains(comment, "implemented") && stubComment.MatchString(comment):
		return true
	case f.StubWord != "":
		if before, _, found := strings.Cut(code, f.StubWord); found && (before == "" || strings.ContainsAny(before[len(before)-1:], " ={")) {
			return true
		}
	}
	if !containsAny(l.text, "mplement", "MPLEMENT", "TODO", "todo", "Todo") {
		return false
	}
	message := l.part(lexer.String)
	// Only a to-do in capitals or on its own is a note. "Todo not found" is about an application's data.
	aboutData := strings.HasPrefix(message, "Todo ") || strings.HasPrefix(message, "todo ")
	return len(message) <= maxPhrase && !aboutData && stubMessage.MatchString(strings.ToLower(message)) && failure.MatchString(f.outline.openCall()+code)
}

func namesARefusal(statement string) bool {
	return !strings.Contains(statement, "todo!") && refusalMessage.MatchString(statement)
}
