package envelope

import "strings"

// Prompt returns the text that tells an agent how to end its turn: the example, its legend and what
// the gates will check.
func (k *Kind[T]) Prompt() string {
	var b strings.Builder
	b.WriteString("End your reply with one JSON object, the " + oneLine(k.name) + " envelope, in a json code fence. Write nothing after it.\n")
	if doc := sentence(k.Doc()); doc != "" {
		b.WriteString("About this envelope: " + doc + "\n")
	}
	b.WriteString("\n" + k.load().shapeText())
	if checks := k.load().Checks; len(checks) > 0 {
		b.WriteString("\nYour report will be checked. If you cannot meet all of this honestly, report failure, which is an acceptable answer.\n")
		for _, check := range checks {
			b.WriteString("- " + check + "\n")
		}
	}
	return b.String()
}

// SystemPrompt returns the snippet that goes with every turn of a last_json_fence contract. It is
// empty for other contracts.
func (k *Kind[T]) SystemPrompt() string {
	if !k.load().Contract.LastJSONFence {
		return ""
	}
	return `End every turn with exactly one fenced json block that holds the envelope.
Write every key of the envelope, also those for which you have nothing to report.
Take each value only from command output that you have seen in this session. Never guess or invent one.
Write nothing after the block.
`
}

// shapeText is the part of the prompt that a correction repeats.
func (l *loaded) shapeText() string {
	text := "This example shows the shape. Its values are not yours: replace each of them, and each <placeholder>, with what is true.\n\n" +
		"```json\n" + l.Example.Indent() + "\n```\n"
	if legend := legendOf(l.Kind); legend != "" {
		text += "\n" + legend
	}
	return text
}
