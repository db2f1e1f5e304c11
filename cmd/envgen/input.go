package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/system/textfile"
)

// readInput returns the text of the FILE argument, or of stdin. It stops one byte past the limit,
// which leaves the refusal to the parser.
func readInput(cmd *cobra.Command, args []string, limit int) (string, error) {
	type result struct {
		text []byte
		err  error
	}
	done := make(chan result, 1)
	// A terminal or a FIFO may never answer, and Ctrl-C must still work.
	go func() {
		input := cmd.InOrStdin()
		if len(args) > 0 && args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				done <- result{err: err}
				return
			}
			defer file.Close()
			input = file
		}
		text, err := io.ReadAll(io.LimitReader(textfile.NewReader(input), max(int64(limit), int64(limit)+1)))
		done <- result{text, err}
	}()
	select {
	case r := <-done:
		return string(r.text), r.err
	case <-cmd.Context().Done():
		return "", cmd.Context().Err()
	}
}
