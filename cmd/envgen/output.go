package main

import (
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/system/terminal"
)

// checkedWriter keeps the first write error, so that lost output fails the command however it was printed.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if w.err == nil {
		w.err = err
	}
	return n, err
}

func stdoutPalette() terminal.Palette { return terminal.PaletteFor(os.Stdout) }

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// verdict turns "it holds" into the exit status.
func verdict(holds bool) error {
	if holds {
		return nil
	}
	return errDoesNotHold
}
