package syntax

// reach is how many tokens or brackets are looked through for the end of a statement or a
// signature. It keeps the time linear on text that has no such ends.
const reach = 200

// Ahead returns the first of some words or marks from an index on, within the same brackets, or -1.
func (f *File) Ahead(from int, texts ...string) int {
	for steps := 0; steps < reach && from < len(f.Tokens); steps++ {
		switch {
		case f.Is(from, texts...):
			return from
		case f.Is(from, ")", "]", "}", ";"):
			return -1
		}
		from = f.Next(from)
	}
	return -1
}

// Statement spans the tokens from an index to the end of their statement, or to one of the stops.
func (f *File) Statement(from int, stops ...string) Span {
	end := from
	for steps := 0; steps < reach && end < len(f.Tokens); steps++ {
		if f.Is(end, ")", "]", "}", ";") || f.Is(end, stops...) || end > from && f.beginsStatement(end) {
			break
		}
		end = f.Next(end)
	}
	return Span{from, min(end, len(f.Tokens))}
}

// StatementUpTo spans the tokens from the start of a statement, or from behind one of the stops, up to an index.
func (f *File) StatementUpTo(to int, stops ...string) Span {
	from := to
	for steps := 0; steps < reach && from > 0; steps++ {
		if f.Is(from-1, "(", "[", "{", ";") || f.Is(from-1, stops...) || f.beginsStatement(from) {
			break
		}
		from--
		if opener := f.At(from).Pair; opener >= 0 {
			from = opener
		}
	}
	return Span{from, to}
}

// beginsStatement reports whether the line break before a token ends a statement.
func (f *File) beginsStatement(i int) bool {
	token := f.At(i)
	switch {
	case !token.StartsLine:
		return false
	case f.Language == Python:
		return token.Parent < 0
	case f.Language == Rust || f.Language == Java:
		return f.Is(i-1, "}") && !f.Is(i, ".", "else")
	}
	endsInOperator := f.At(i-1).Kind == Mark && !f.Is(i-1, ")", "]", "}")
	return !endsInOperator && !f.Is(i, ".", "?.", "?", ":", "&&", "||", "??", "+")
}

// Block spans the body that follows the colon of a Python statement, which begins at head.
func (f *File) Block(head, colon int) Span {
	end := colon + 1
	for end < len(f.Tokens) && (!f.beginsStatement(end) || f.Tokens[end].Indent > f.At(head).Indent) {
		end = f.Next(end)
	}
	return Span{colon + 1, min(end, len(f.Tokens))}
}

// IsDocstring reports whether the token at an index is a Python string that stands on its own.
func (f *File) IsDocstring(i int) bool {
	standsAlone := f.beginsStatement(i) && (i+1 == len(f.Tokens) || f.beginsStatement(i+1))
	return f.Language == Python && f.At(i).Kind == String && standsAlone
}

// Returned spans the value that the body at an index begins by returning. The span is empty if the
// body begins with anything else. A body is a block, a single statement, or what follows an arrow.
func (f *File) Returned(body int) Span {
	start := body
	if f.Language != Python && f.Is(start, "{") || f.IsDocstring(start) {
		start++
	}
	followsArrow := start == body && (f.Is(body-1, "=>", "->") || f.isLambdaColon(body-1))
	switch {
	case f.Is(start, "return", "yield") && f.Language == Rust:
		return f.Statement(start+1, ",")
	case f.Is(start, "return", "yield"):
		// Without a semicolon, what stands on the next line is another statement.
		if !f.beginsStatement(start + 1) {
			return f.Statement(start + 1)
		}
	case followsArrow:
		return f.Statement(start, ",")
	case f.Language == Rust:
		if value := f.Statement(start); f.Is(value.To, "}") {
			return value
		}
	}
	return Span{}
}

func (f *File) isLambdaColon(i int) bool {
	return f.Language == Python && f.Is(i, ":") && f.Find(f.StatementUpTo(i, ":"), "lambda") >= 0
}
