package goname

import (
	"fmt"
	"hash/fnv"
	"strings"
)

// EnumMembers returns the constant for each of an enum's distinct values. The names differ from
// each other and from the enum's lists, and do not depend on the order of the values.
func EnumMembers(enum string, values []string, groups ...string) []string {
	taken := []string{enum + "Values"}
	for _, group := range groups {
		taken = append(taken, enum+group+"Values")
	}
	return distinct(values, taken, func(suffix string) string { return enum + suffix })
}

// UnionMembers is EnumMembers for the fields of a union's struct.
func UnionMembers(values []string) []string {
	return distinct(values, append([]string{"Tag"}, objectMethods...), export)
}

// spellings are tried in turn. Each leaves a snake_case value its plain name for as long as it
// can, so that adding Done to an enum does not rename done.
var spellings = []func(value string) string{
	Suffix,
	func(value string) string { return Suffix(value) + caseOf(value) },
	func(value string) string {
		if isSnakeCase(value) {
			return Suffix(value)
		}
		return join(words(value, true)) + caseOf(value)
	},
	func(value string) string { return join(words(value, true)) + caseOf(value) + "Member" },
	func(value string) string {
		hash := fnv.New64a()
		hash.Write([]byte(value))
		return fmt.Sprintf("%sX%x", Suffix(value), hash.Sum64())
	},
}

func distinct(values, taken []string, complete func(suffix string) string) []string {
	names := make([]string, len(values))
	uses := map[string]int{}
	for _, name := range taken {
		uses[name]++
	}
	for round, spelling := range spellings {
		tried := map[int]string{}
		count := map[string]int{}
		for i, value := range values {
			if names[i] == "" {
				tried[i] = complete(spelling(value))
				count[tried[i]]++
			}
		}
		for i, name := range tried {
			if count[name] == 1 && uses[name] == 0 || round == len(spellings)-1 {
				names[i] = name
				uses[name]++
			}
		}
	}
	return names
}

func caseOf(value string) string {
	switch value {
	case strings.ToLower(value):
		return ""
	case strings.ToUpper(value):
		return "Upper"
	}
	if first := string([]rune(value)[0]); first != strings.ToLower(first) {
		return "Title"
	}
	return "Camel"
}

func isSnakeCase(value string) bool {
	return value == strings.ToLower(value) && value == strings.Join(words(value, false), "_")
}
