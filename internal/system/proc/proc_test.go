package proc_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/envgen/envgen/internal/system/proc"
)

// Each script's descendants hold a pipe, which ends only once all of them have.
func TestNothingOutlivesTheCommand(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the scripts need sh and setsid")
	}
	for name, c := range map[string]struct {
		script string
		want   error
	}{
		"a child left behind":   {"sleep 1000 & echo started", nil},
		"a cancelled tree":      {"sleep 1000 & (sleep 1000 &); echo started; wait", context.Canceled},
		"one that ignores TERM": {"trap '' TERM; sleep 1000 & echo started; wait", context.Canceled},
		"a session of its own":  {"setsid sh -c 'echo started; sleep 1000' & wait", context.Canceled},
		"a clean exit on TERM":  {"trap 'exit 0' TERM; sleep 1000 & echo started; wait", context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reader, writer, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer reader.Close()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			cmd := exec.Command("sh", "-c", c.script)
			cmd.Stdout = writer
			process, err := proc.Start(ctx, cmd)
			if err := errors.Join(err, writer.Close()); err != nil {
				t.Fatal(err)
			}
			output := bufio.NewReader(reader)
			if line, err := output.ReadString('\n'); line != "started\n" {
				t.Fatal(line, err)
			}
			if c.want != nil {
				cancel()
			}
			if err := process.Wait(); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			if _, err := io.Copy(io.Discard, output); err != nil {
				t.Error(err)
			}
		})
	}
}
