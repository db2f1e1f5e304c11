package shortcut

import (
	"slices"

	"github.com/envgen/envgen/internal/source/syntax"
)

// row is a key and its value in a table.
type row struct{ key, value syntax.Span }

// tableAnswers finds the rows of the literal tables in which a function looks something up.
func tableAnswers(f *syntax.File) []answer {
	var readers map[string][]string
	var answers []answer
	for i := range f.Tokens {
		if !f.Is(i, "{", "[", "(") || f.IsTestOnly(i) {
			continue
		}
		rows := rowsOf(f, i)
		if len(rows) == 0 {
			continue
		}
		if readers == nil {
			readers = tableReaders(f)
		}
		table := wholeTable(f, i)
		functions := readers[assignedName(f, table.From)]
		if function := f.FunctionAt(i); function != nil && isLookup(f, table.To) {
			functions = []string{function.Name}
		}
		if len(functions) == 0 {
			continue
		}
		for _, r := range rows {
			inputs := f.Literals(r.key)
			if len(inputs) == 0 {
				inputs = []string{f.At(r.key.From).Text}
			}
			answers = append(answers, newAnswer(f, syntax.Span{From: r.key.From, To: r.value.To}, functions, inputs, r.value, i))
		}
	}
	return answers
}

// rowsOf reads the literal rows of {key: value}, of a list of pairs, or of Java's Map.of(key, value).
func rowsOf(f *syntax.File, bracket int) []row {
	isMapOf := f.Reads(bracket-3, "Map", ".", "of")
	if f.Is(bracket, "(") && !isMapOf {
		return nil
	}
	var rows []row
	parts := f.Split(f.Inside(bracket), ",")
	for i, part := range parts {
		var halves []syntax.Span
		switch {
		case isMapOf && i%2 == 1:
			halves = parts[i-1 : i+1]
		case f.Is(bracket, "{"):
			halves = f.Split(part, ":")
		case f.Is(bracket, "[") && f.Next(part.From) == part.To:
			halves = f.Split(f.Inside(part.From), ",")
		}
		if len(halves) != 2 || !f.IsLiteral(halves[1]) {
			continue
		}
		isBareKey := f.Language == syntax.JavaScript && f.Is(bracket, "{") && halves[0].Len() == 1
		if isBareKey || f.IsLiteral(halves[0]) {
			rows = append(rows, row{halves[0], halves[1]})
		}
	}
	return rows
}

// wholeTable spans a table with the parentheses of a call that wraps it, as in new Map([...]).
func wholeTable(f *syntax.File, bracket int) syntax.Span {
	table := syntax.Span{From: bracket, To: f.Next(bracket)}
	if f.Is(bracket-1, "(") && f.Is(table.To, ")") {
		return syntax.Span{From: bracket - 1, To: table.To + 1}
	}
	return table
}

// isLookup reports whether what follows a table, from an index on, looks something up in it.
func isLookup(f *syntax.File, i int) bool {
	isSubscript := f.Is(i, "[") && !f.At(i).StartsLine && !f.Is(f.Next(i), "=")
	return isSubscript || f.Is(i, ".", "?.") && f.Is(i+1, "get", "getOrDefault")
}

// tableReaders lists for each name the first few functions that look something up in it.
func tableReaders(f *syntax.File) map[string][]string {
	const most = 8
	readers := map[string][]string{}
	for i, token := range f.Tokens {
		function := f.FunctionAt(i)
		if token.Kind != syntax.Word || function == nil || !isLookup(f, i+1) {
			continue
		}
		if known := readers[token.Text]; len(known) < most && !slices.Contains(known, function.Name) {
			readers[token.Text] = append(known, function.Name)
		}
	}
	return readers
}
