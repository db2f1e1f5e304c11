package shape

// Keyword is a constraint that a spec writes as a key beside a type, as in multiple_of: 5.
type Keyword struct {
	// Name is the key.
	Name string
	// Text is its value. With IsText it is a string, and otherwise a number or a boolean.
	Text   string
	IsText bool
	// Words says what it asks of a value. It is empty for a pattern, which each reader quotes in its own way.
	Words string
}

// Keywords returns those that are set on t. Prompts, docs, the importer's output and comparisons read
// this table, so a keyword that is added here needs no code in them to be shown or written.
func (t *Type) Keywords() (keywords []Keyword) {
	if t.Unique {
		keywords = append(keywords, Keyword{Name: "unique", Text: "true", Words: "no two items equal"})
	}
	if t.Pattern != nil && t.Format == "" {
		keywords = append(keywords, Keyword{Name: "pattern", Text: t.Pattern.Source, IsText: true})
	}
	if t.MultipleOf != "" {
		keywords = append(keywords, Keyword{Name: "multiple_of", Text: string(t.MultipleOf), Words: "a multiple of " + string(t.MultipleOf)})
	}
	return keywords
}

// Constrained reports whether t has a bound, a format or a keyword, and so takes less than its form allows.
func (t *Type) Constrained() bool {
	return t.Min != "" || t.Max != "" || t.Format != "" || t.Keywords() != nil
}
