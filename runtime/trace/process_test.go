package trace_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/envgen/envgen/runtime/trace"
)

// TestMain lets the test binary stand in for a process that appends until it is killed. It prints
// the number of each row that Append has confirmed.
func TestMain(m *testing.M) {
	name := os.Getenv("TRACE_TEST_FILE")
	if name == "" {
		os.Exit(m.Run())
	}
	w, err := trace.Open(name)
	for turn := 1; err == nil; turn++ {
		// Rows that span many pages are the ones that a kill can tear.
		text := strings.Repeat("é", 50<<(turn%12))
		if err = w.Append(trace.Row{Type: trace.Reply, Phase: os.Getenv("TRACE_TEST_PHASE"), Turn: turn, Text: text}); err == nil {
			_, err = fmt.Println(turn)
		}
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// appendUntilKilled returns how many rows the process had confirmed.
func appendUntilKilled(t *testing.T, name, phase string, rows int, pause time.Duration) (confirmed int) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "TRACE_TEST_FILE="+name, "TRACE_TEST_PHASE="+phase)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Error(err)
		return 0
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if confirmed++; confirmed == rows {
			time.Sleep(pause)
			_ = cmd.Process.Kill()
		}
	}
	if _ = cmd.Wait(); confirmed < rows {
		t.Errorf("phase %s gave up after %d rows", phase, confirmed)
	}
	return confirmed
}

func TestProcessesAppendAtOnceAndAreKilled(t *testing.T) {
	name := fileWith(t, "")
	const lanes, rounds = 4, 8
	var confirmed [lanes * rounds]int
	var group sync.WaitGroup
	for lane := range lanes {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(lane)))
			for id := lane * rounds; id < (lane+1)*rounds; id++ {
				pause := time.Duration(random.IntN(2000)) * time.Microsecond
				confirmed[id] = appendUntilKilled(t, name, strconv.Itoa(id), 1+random.IntN(24), pause)
			}
		})
	}
	group.Wait()

	appendRows(t, name, phase("after", "build", true)...)
	log := read(t, name)
	if len(log.Phases) != len(confirmed)+1 || len(log.Damaged) > 0 || log.LastGood().ID != "after" {
		t.Fatalf("%d phases, damage at %v", len(log.Phases), log.Damaged)
	}
	for _, phase := range log.Phases[:len(confirmed)] {
		id := must[int](t)(strconv.Atoi(phase.ID))
		if phase.OK() || len(phase.Rows) < confirmed[id] {
			t.Errorf("phase %d has %d of %d confirmed rows; OK is %v", id, len(phase.Rows), confirmed[id], phase.OK())
		}
		for i, row := range phase.Rows {
			if row.Turn != i+1 || row.Text != strings.Repeat("é", 50<<(row.Turn%12)) {
				t.Fatalf("row %d of phase %d is not as written", i+1, id)
			}
		}
	}
	t.Logf("%d rows, %d torn", len(log.Rows), len(log.Torn))
}
