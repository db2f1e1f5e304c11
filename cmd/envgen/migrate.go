package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/internal/release"
	"github.com/envgen/envgen/internal/system/atomicfile"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/internal/system/textfile"
	"github.com/envgen/envgen/runtime/envelope/migrate"
)

type migrateFlags struct {
	contractFlags
	from, out string
	drop      []string
}

func newMigrateCommand() *cobra.Command {
	var flags migrateFlags
	cmd := &cobra.Command{
		Use:   "migrate [FILE]",
		Short: "Carry stored envelopes to the contract's current version",
		Long: `Migrate reads one envelope, or JSON Lines of one kind, that a released version wrote. It takes
each through the spec's migrations, restamps it, validates it and prints it. FILE is left alone.

It exits 1 if an envelope cannot be migrated. The output then ends before that envelope, and --out
writes nothing.`,
		Example: `  envgen migrate --kind build stored.json
  envgen migrate --kind build --from 1.2.0 --out new.jsonl old.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	flags.addKind(cmd)
	cmd.Flags().StringVar(&flags.from, "from", "", "the `version` of envelopes that carry no stamp")
	cmd.Flags().StringVarP(&flags.out, "out", "o", "", "write to this `file`, and only if every envelope migrates")
	cmd.Flags().StringArrayVar(&flags.drop, "drop", nil, "discard a key that no version declares, by its `path`; may be repeated")
	return cmd
}

func (f *migrateFlags) run(cmd *cobra.Command, args []string) error {
	s, err := f.load()
	if err != nil {
		return err
	}
	history, err := release.HistoryFrom(s, f.from)
	if err != nil {
		return err
	}
	// Any other name is left to the history, which also knows the names that kinds once had.
	if f.kind == "" {
		kind, err := f.kindOf(s)
		if err != nil {
			return err
		}
		f.kind = kind.Name()
	}
	if err := f.checkOut(args, history, s.Version); err != nil {
		return err
	}
	input := streamInput(cmd, args)
	defer input.Close()
	stream := func(w io.Writer) error {
		written, err := history.Stream(w, textfile.NewReader(input), f.kind, migrate.From(f.from), migrate.Drop(f.drop...))
		if err == nil && written == 0 {
			cmd.PrintErrln("The input has no envelope.")
			return errDoesNotHold
		}
		return err
	}
	if f.out == "" {
		err = stream(cmd.OutOrStdout())
	} else {
		err = atomicfile.Stream(f.out, 0o666, stream)
	}
	if _, refused := errors.AsType[*migrate.Error](err); refused {
		cmd.PrintErrln(terminal.Block(err.Error()))
		return errDoesNotHold
	}
	return err
}

// checkOut lets --out replace nothing but documents of the kind, such as an earlier run wrote.
func (f *migrateFlags) checkOut(args []string, history *migrate.History, version string) error {
	input, _ := os.Stdin.Stat()
	if len(args) > 0 && args[0] != "-" {
		input, _ = os.Stat(args[0])
	}
	output, err := os.Stat(f.out)
	switch {
	case f.out == "" || err != nil:
		return nil
	case input != nil && os.SameFile(input, output):
		return fmt.Errorf("--out %s is the input, which migrate leaves alone; name another file", f.out)
	case !output.Mode().IsRegular():
		return fmt.Errorf("--out %s is not a file", f.out)
	}
	file, err := os.Open(f.out)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := history.Stream(io.Discard, textfile.NewReader(file), f.kind, migrate.From(version)); err != nil {
		return fmt.Errorf("--out %s holds something other than envelopes of %s; name another file, or remove it", f.out, f.kind)
	}
	return nil
}

// streamInput reads the FILE argument, or stdin, so that Ctrl-C ends a wait for a terminal or a FIFO.
func streamInput(cmd *cobra.Command, args []string) io.ReadCloser {
	r, w := io.Pipe()
	context.AfterFunc(cmd.Context(), func() { w.CloseWithError(cmd.Context().Err()) })
	go func() {
		input := cmd.InOrStdin()
		if len(args) > 0 && args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				w.CloseWithError(err)
				return
			}
			defer file.Close()
			input = file
		}
		_, err := io.Copy(w, input)
		w.CloseWithError(err)
	}()
	return r
}
