package envelope

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A correction lists this many problems, and this many that differ only in their list index.
const (
	maxListed = 20
	maxAlike  = 3
)

// Correction turns a refusal into the message that asks the agent for the envelope again. It is
// empty for a nil error.
func (k *Kind[T]) Correction(err error) string {
	if err == nil {
		return ""
	}
	refused, ok := errors.AsType[*Error](err)
	if !ok {
		refused = refusal(k.name, ErrShape, Problem{Message: oneLine(err.Error())})
	}
	if k.correction != nil {
		return k.correction(refused, k.load().shapeText())
	}
	return diagnosis(refused.Class, oneLine(k.name)) + "\n" + problemList(refused) + "\n" +
		k.load().shapeText() + "\n" +
		"Do not redo the work. Send the whole envelope again, as one JSON object in a json code fence, with nothing after it.\n"
}

// WithCorrection returns a kind whose Correction is worded by the caller. The shape is the example
// with its legend.
func (k *Kind[T]) WithCorrection(word func(refusal *Error, shape string) string) *Kind[T] {
	worded := *k
	worded.correction = word
	return &worded
}

func diagnosis(class error, name string) string {
	switch {
	case errors.Is(class, ErrNoJSON):
		return "Your reply does not end with the " + name + " envelope."
	case errors.Is(class, ErrCutOff):
		return "Your reply was cut off before the " + name + " envelope was complete. Keep the next one short."
	case errors.Is(class, ErrSyntax):
		return "The last object in your reply is read as the " + name + " envelope, and it is not valid JSON."
	case errors.Is(class, ErrLimit):
		return "Your reply is past a limit, so the " + name + " envelope was not read."
	}
	return "The last object in your reply is read as the " + name + " envelope, and it does not fit the contract."
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

func problemList(refused *Error) string {
	var b strings.Builder
	alike := map[Problem]int{}
	listed, unlisted := 0, refused.Omitted
	for _, p := range refused.Problems {
		if p.Code == "older_version" {
			continue // Migrating is not the agent's job.
		}
		sort := Problem{Path: listIndex.ReplaceAllString(p.Path, "[]"), Code: p.Code}
		if alike[sort]++; alike[sort] > maxAlike || listed == maxListed {
			unlisted++
			continue
		}
		listed++
		b.WriteString("- " + printable(p.String()) + "\n")
	}
	if unlisted > 0 {
		fmt.Fprintf(&b, "- and %d more. Check every item and key against the shape below.\n", unlisted)
	}
	return b.String()
}
