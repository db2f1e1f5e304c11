package schema

import (
	"cmp"
	"fmt"
	"strings"
)

// The dialects.
const (
	Draft2020 = "2020-12"
	Draft07   = "draft-07"
	OpenAI    = "openai"
	Anthropic = "anthropic"
	Gemini    = "gemini"
)

// feature is a set of things that a dialect can say.
type feature uint32

const (
	stringLengths feature = 1 << iota
	simplePatterns
	complexPatterns   // word boundaries and large counts
	unicodeProperties // \p{L}
	numberBounds
	exclusiveBounds
	multiples
	listLengths // without it, a minimum of one is all that is left
	uniqueItems
	constKeyword
	booleanConsts
	anyTextInValues // a line break or a double quote in an enum's member or a constant
	anyTopKeys      // without it, a key at the top must match plainKey
	defaults
	deprecation
	optionalFields
	openObjects
	anyValues
	rootUnions
	optionalRecursion // a cycle with a field on it that may be absent
	requiredRecursion
	refSiblings

	everything feature = 1<<iota - 1
)

type dialect struct {
	name string
	// metaSchema is empty for a provider.
	metaSchema     string
	definitionsKey string
	tupleKey       string
	features       feature
	limits         limits
	// requiredFirst is for models that skip an optional property listed before a required one.
	requiredFirst bool
	// typeLists writes a nullable type as ["string", "null"].
	typeLists        bool
	propertyOrdering bool
}

// limits are a provider's published size limits. Zero is none.
type limits struct {
	properties, optionalFields, unions, depth int
	// characters counts keys, definitions' names, enum members and constants.
	characters int
	enumValues int
	// An enum of more than longEnum members may have longEnumCharacters in all.
	longEnum, longEnumCharacters int
}

// The providers' rows follow their guides and SDKs of December 2026.
var dialects = []*dialect{
	{
		name: Draft2020, metaSchema: "https://json-schema.org/draft/2020-12/schema", definitionsKey: "$defs", tupleKey: "prefixItems",
		features: everything,
	},
	{
		name: Draft07, metaSchema: "http://json-schema.org/draft-07/schema#", definitionsKey: "definitions", tupleKey: "items",
		features: everything &^ (deprecation | refSiblings),
	},
	{
		name: OpenAI, definitionsKey: "$defs",
		features: simplePatterns | complexPatterns | numberBounds | exclusiveBounds | multiples | listLengths |
			constKeyword | booleanConsts | anyTopKeys | optionalRecursion | requiredRecursion,
		limits: limits{properties: 5000, depth: 10, characters: 120_000, enumValues: 1000, longEnum: 250, longEnumCharacters: 15_000},
	},
	{
		name: Anthropic, definitionsKey: "$defs", requiredFirst: true,
		features: simplePatterns | unicodeProperties | constKeyword | booleanConsts | anyTextInValues | defaults | optionalFields,
		limits:   limits{optionalFields: 24, unions: 16},
	},
	{
		name: Gemini, definitionsKey: "$defs", typeLists: true, propertyOrdering: true,
		features: numberBounds | listLengths | anyTextInValues | anyTopKeys | optionalFields | openObjects | anyValues | rootUnions | optionalRecursion,
	},
}

// Dialects returns the dialects' names, the default first.
func Dialects() []string {
	names := make([]string, len(dialects))
	for i, d := range dialects {
		names[i] = d.name
	}
	return names
}

// Marked reports whether schemas in the dialect carry Mark.
func Marked(name string) bool {
	d, err := dialectNamed(name)
	return err == nil && d.standard()
}

func dialectNamed(name string) (*dialect, error) {
	for _, d := range dialects {
		if d.name == cmp.Or(name, Draft2020) {
			return d, nil
		}
	}
	return nil, fmt.Errorf("there is no dialect %q; the dialects are %s", name, strings.Join(Dialects(), ", "))
}

func (d *dialect) standard() bool { return d.metaSchema != "" }

func (d *dialect) has(f feature) bool { return d.features&f != 0 }
