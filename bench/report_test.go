//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/envgen/envgen/runtime/trace"
)

const (
	traceBytes       = 1 << 30
	reportMemoryGoal = 100e6
)

// BenchmarkReport measures the peak memory of envgen report on traces of 1 GiB. Memory does not
// drift with the machine's load, so each form runs once whatever the number of rounds.
func BenchmarkReport(b *testing.B) {
	dir := b.TempDir()
	program, name := filepath.Join(dir, "envgen"), filepath.Join(dir, "trace.jsonl")
	build := exec.Command("go", "build", "-o", program, "./cmd/envgen")
	build.Dir = ".."
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	fmt.Printf("\n| %s | form | peak memory | CPU time |\n|---|---|--:|--:|\n", b.Name())
	for _, shape := range []traceShape{
		{name: "short phases, 4 at a time", replyBytes: 1 << 10, together: 4},
		{name: "one phase, 1 MiB replies", replyBytes: 1 << 20, together: 1, onePhase: true},
	} {
		if err := shape.write(name); err != nil {
			b.Fatal(err)
		}
		for _, form := range [][]string{nil, {"--json"}, {"--last", "--full"}, {"--html", "report.html"}} {
			cmd := exec.Command(program, append([]string{"report", name}, form...)...)
			cmd.Dir, cmd.Stderr = dir, os.Stderr
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
			peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024
			cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			fmt.Printf("| %s | `%s` | %.0f MB | %v |\n", shape.name, strings.Join(append([]string{"report"}, form...), " "), peak/1e6, cpu.Round(time.Second))
			if peak > reportMemoryGoal {
				b.Errorf("that is over %.0f MB", reportMemoryGoal/1e6)
			}
		}
	}
	// Without a b.Loop, the testing package would call the whole function again for the rounds.
	for b.Loop() {
	}
	b.ReportMetric(0, "ns/op")
}

type traceShape struct {
	name       string
	replyBytes int
	// together is how many phases interleave their rows.
	together int
	onePhase bool
}

func (s traceShape) write(name string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	text := func(size int) string { return strings.Repeat("A line of the text, thirty-two.\n", size/32) }
	rows := []trace.Row{
		{Type: trace.PhaseStart, Kind: "build", Request: "Fix the discount."},
		{Type: trace.Prompt, Text: text(1 << 10)},
		{Type: trace.ToolCall, Tool: "Bash", Message: "go test ./..."},
		{Type: trace.Reply, Text: text(s.replyBytes)},
		{Type: trace.Envelope, Envelope: []byte(`{"status":"success","changed_files":["price.go"]}`)},
		{Type: trace.GateResult, Gate: "diff_matches_claims", Passed: true, Checks: []trace.Check{{Item: "price.go", OK: true, Note: "modified"}}},
		{Type: trace.PhaseEnd, OK: true, Reason: "passed"},
	}
	out := bufio.NewWriter(file)
	for first, size := 0, 0; size < traceBytes; {
		for _, row := range rows {
			for i := range s.together {
				row.Version, row.Phase, row.Time = trace.Version, fmt.Sprintf("%012d", first+i), time.Now()
				line, err := row.MarshalJSON()
				if err != nil {
					return err
				}
				n, _ := fmt.Fprintf(out, "%s\n", line) // Flush reports a failed write.
				size += n
			}
		}
		if !s.onePhase {
			first += s.together
		}
	}
	return out.Flush()
}
