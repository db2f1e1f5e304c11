package hook

import "strings"

// maxOutputBytes bounds each text that the hook prints. Claude Code shows only a preview of more
// than 10,000 characters, and Codex cuts at 2,500 tokens, which it takes for 10,000 bytes.
const maxOutputBytes = 9000

// fit returns text if it is short enough. Otherwise it returns its first lines, and then more.
func fit(text, more string) string {
	if len(text) <= maxOutputBytes {
		return text
	}
	head := text[:max(maxOutputBytes-len(more)-1, 0)]
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	return strings.ToValidUTF8(head, "") + "\n" + more
}
