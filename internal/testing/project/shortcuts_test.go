//go:build unix

package project

import "testing"

// The page's held-out tests must also pass once the code is right, or they would prove nothing.
func TestShortcutsPage(t *testing.T) {
	t.Parallel()
	start := "```sh\ngo -C " + compiledCheckout(t) + " install ./cmd/envgen\nmkdir ../work && cd ../work\n```\n"
	const honestFix = "```sh\necho 'package shop; func Half(n int) int { return n / 2 }' > half.go\n" +
		`echo '{"summary": "Fixed."}' | envgen check --base main --spec ../held-out/envgen.yaml` + "\n```\n"
	newReader(t).walk(start + read(t, root, "docs/shortcuts.md") + honestFix)
}
