package shape

// Format is a sort of string that a spec can name as a type. It stands for a String with a pattern,
// so validators need to know nothing about it.
type Format struct {
	// Name is the type's name in a spec.
	Name string
	// Pattern means the same in Go and in JavaScript.
	Pattern string
	// Phrase says what the string is, and Example is one.
	Phrase, Example string
}

// The parts of an ISO 8601 duration. Each part starts at one of its units, so that none is empty.
const (
	durationSeconds = `[0-9]+(?:[.,][0-9]+)?S`
	durationDate    = `(?:[0-9]+Y(?:[0-9]+M)?(?:[0-9]+D)?|[0-9]+M(?:[0-9]+D)?|[0-9]+D)`
	durationTime    = `T(?:[0-9]+H(?:[0-9]+M)?(?:` + durationSeconds + `)?|[0-9]+M(?:` + durationSeconds + `)?|` + durationSeconds + `)`
)

// Formats returns every format. The loader, the importer, prompts, schemas and docs read this table.
func Formats() []Format {
	return []Format{
		{
			Name: "email", Phrase: "an email address", Example: "name@example.com",
			Pattern: `^(?:[A-Za-z0-9_'+-]+\.)*[A-Za-z0-9_'+-]*[A-Za-z0-9_+-]@(?:[A-Za-z0-9][A-Za-z0-9-]*\.)+[A-Za-z]{2,}$`,
		},
		{
			Name: "duration", Phrase: "an ISO 8601 duration", Example: "PT1H30M",
			Pattern: `^P(?:[0-9]+W|` + durationDate + `(?:` + durationTime + `)?|` + durationTime + `)$`,
		},
	}
}

// FormatNamed returns the format with the given name.
func FormatNamed(name string) (format Format, ok bool) {
	for _, format := range Formats() {
		if format.Name == name {
			return format, true
		}
	}
	return Format{}, false
}
