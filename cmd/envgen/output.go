package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/release/frozen"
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

// guardReleases keeps every flag that names a place to write from leading into a frozen release.
func guardReleases(cmd *cobra.Command) error {
	for _, name := range []string{"out", "html", "trace", "envelope-file"} {
		path, _ := cmd.Flags().GetString(name) // A command without the flag gives "".
		if path == "" {
			continue
		}
		if worktree, _ := cmd.Flags().GetString("dir"); name == "envelope-file" && !filepath.IsAbs(path) {
			path = filepath.Join(worktree, path)
		}
		if err := frozen.Guard(path); err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
	}
	return nil
}

// verdict turns "it holds" into the exit status.
func verdict(holds bool) error {
	if holds {
		return nil
	}
	return errDoesNotHold
}
