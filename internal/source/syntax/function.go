package syntax

// maxNesting is how many functions may lie inside each other. Deeper ones count as part of the one around them.
const maxNesting = 16

// Function is a function or a method, or a function value that is given a name.
type Function struct {
	Name string
	// Span starts at the first decorator, annotation or attribute.
	Span
	// NameAt is the index of the name.
	NameAt     int
	Parameters Span
	// Body starts with its brace, if it has one.
	Body Span

	depth int
}

// FunctionAt returns the innermost function around the token at an index, or nil.
func (f *File) FunctionAt(i int) *Function {
	if i < 0 || i >= len(f.owners) || f.owners[i] == 0 {
		return nil
	}
	return &f.Functions[f.owners[i]-1]
}

// Named returns the functions that have a name.
func (f *File) Named(name string) []Function { return f.byName[name] }

// TakesInput reports whether a function has a parameter other than its receiver.
func (f *File) TakesInput(function Function) bool {
	parameters := f.Split(function.Parameters, ",")
	return len(parameters) > 1 || len(parameters) == 1 && !f.Mentions(parameters[0], "self", "cls")
}

func (f *File) findFunctions() {
	f.byName = map[string][]Function{}
	f.owners = make([]int32, len(f.Tokens))
	for i, token := range f.Tokens {
		if token.Kind != Word && token.Kind != String {
			continue
		}
		function, found := f.declaredAt(i)
		if !found {
			function, found = f.assignedAt(i)
		}
		if outer := f.FunctionAt(i); outer != nil {
			function.depth = outer.depth + 1
		}
		if !found || function.depth >= maxNesting {
			continue
		}
		function.Name = token.Text
		function.NameAt = i
		function.Span = Span{f.startOfDeclaration(i), min(function.Body.To, len(f.Tokens))}
		f.Functions = append(f.Functions, function)
		f.byName[function.Name] = append(f.byName[function.Name], function)
		for at := i; at < function.To; at++ {
			f.owners[at] = int32(len(f.Functions))
		}
	}
}

// declaredAt reads the declaration of a function, if the token at an index is its name.
func (f *File) declaredAt(name int) (Function, bool) {
	if !f.Is(name+1, "(", "[", "<") {
		return Function{}, false
	}
	var declares bool
	switch f.Language {
	case Python:
		declares = f.Is(name-1, "def")
	case Rust:
		declares = f.Is(name-1, "fn")
	case Go:
		receiver := f.At(name - 1).Pair
		declares = f.Is(name-1, "func") || f.Is(name-1, ")") && f.Is(receiver-1, "func") && f.At(receiver-1).StartsLine
	case Java, JavaScript:
		declares = f.Is(name-1, "function") || f.looksLikeMethod(name)
	}
	if !declares {
		return Function{}, false
	}
	return f.signatureFrom(name)
}

// looksLikeMethod tells a method's declaration from a call and from a statement such as if.
func (f *File) looksLikeMethod(name int) bool {
	if f.Is(name, "if", "for", "while", "switch", "catch", "try", "synchronized", "function", "return", "await", "async") {
		return false
	}
	if f.Is(name-1, ".", "new", "?", "extends", "record", "case", "@") || !f.Is(f.At(name).Parent, "{") {
		return false
	}
	parameters := name + 1
	if f.Language == JavaScript && f.Is(parameters, "<") {
		parameters = f.Find(f.Statement(parameters), "(")
	}
	return f.Is(parameters, "(") && f.Is(f.Next(parameters), "{", ":", "throws")
}

// signatureFrom reads the parameters and the body that follow the token at an index.
func (f *File) signatureFrom(start int) (Function, bool) {
	parameters := f.Ahead(start+1, "(")
	if parameters < 0 {
		return Function{}, false
	}
	function := Function{Parameters: f.Inside(parameters)}
	if f.Language == Python {
		colon := f.Ahead(f.Next(parameters), ":")
		if colon >= 0 {
			function.Body = f.Block(start, colon)
		}
		return function, colon >= 0
	}
	brace := f.Ahead(f.Next(parameters), "{")
	// The type of the result may have braces too.
	for tries := 0; tries < maxNesting && brace >= 0 && f.Is(brace-1, ":", "<", "|", "interface", "struct"); tries++ {
		brace = f.Ahead(f.Next(brace), "{")
	}
	function.Body = Span{brace, f.Next(brace)}
	onlyDeclared := f.Language != Rust && f.Statement(parameters, "{").To < brace && f.Statement(parameters).To < brace
	return function, brace >= 0 && !onlyDeclared
}

// assignedAt reads a function value, if the token at an index is the name that it is given.
func (f *File) assignedAt(name int) (Function, bool) {
	if !f.Is(name+1, "=", ":=", ":") || f.Is(name-1, ":") && f.Language == JavaScript {
		return Function{}, false
	}
	value := name + 2
	if f.Is(name-1, "const", "let") && f.Is(name+1, ":") {
		value = f.Ahead(name+1, "=") + 1
	}
	if f.Is(value, "async") {
		value++
	}
	switch {
	case value <= name:
	case f.Language == Python && f.Is(value, "lambda"):
		colon := f.Ahead(value, ":")
		return Function{Parameters: Span{value + 1, colon}, Body: f.Statement(colon+1, ",")}, colon >= 0
	case f.Language == Go && f.Is(value, "func"), f.Language == JavaScript && f.Reads(value, "function", "("):
		return f.signatureFrom(value)
	case f.Language == JavaScript && f.Is(value, "function"):
		return f.signatureFrom(value + 1)
	case f.Language == JavaScript:
		return f.arrowAt(value)
	}
	return Function{}, false
}

func (f *File) arrowAt(start int) (Function, bool) {
	if f.Is(start, "<") {
		start = f.Find(f.Statement(start), "(")
	}
	arrow := f.Next(start)
	if f.Is(start, "(") && f.Is(arrow, ":") {
		arrow = f.Find(f.Statement(arrow), "=>")
	}
	if start < 0 || !f.Is(arrow, "=>") {
		return Function{}, false
	}
	return Function{Parameters: f.Unwrap(Span{start, f.Next(start)}), Body: f.Statement(arrow+1, ",")}, true
}

// startOfDeclaration returns the first token of a function's decorators and modifiers.
func (f *File) startOfDeclaration(name int) int {
	if f.Language == Rust || f.Language == Java {
		return f.StatementUpTo(name, "}").From
	}
	start := f.StatementUpTo(name, ",", "}").From
	for f.Language == Python && start > 0 && f.beginsStatement(start) {
		above := f.StatementUpTo(f.startOfBrackets(start - 1)).From
		if !f.Is(above, "@") {
			break
		}
		start = above
	}
	return start
}

// startOfBrackets returns the partner of a closing bracket, and any other index as it is.
func (f *File) startOfBrackets(i int) int {
	if pair := f.At(i).Pair; pair >= 0 {
		return min(i, pair)
	}
	return i
}
