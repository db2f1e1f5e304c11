package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/trace"
)

const shortTrace = `{"version":1,"type":"phase_start","phase":"a"}

{"version":1,"type":"reply","pha
{"version":1,"type":"phase_end","phase":"a","ok":true}
`

func ExampleLines() {
	var phase trace.Phase
	for line, err := range trace.Lines(strings.NewReader(shortTrace)) {
		switch {
		case err != nil:
			fmt.Println(err)
		case line.Torn, line.Damaged:
			fmt.Println("line", line.Number, "is no row")
		default:
			phase.Tally(line.Row)
		}
	}
	fmt.Println("passed:", phase.OK())
	// Output:
	// line 3 is no row
	// passed: true
}

// FuzzLines holds that a line's offsets and number locate it, since the report reads rows again by them.
func FuzzLines(f *testing.F) {
	f.Add(shortTrace)
	f.Add(`{"version":1,"type":"reply","phase":"a","text":"` + strings.Repeat("x", 9000) + "\"}\r\nrubbish")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.SplitAfter(text, "\n")
		for line, err := range trace.Lines(strings.NewReader(text)) {
			if err == nil && text[line.Start:line.End] != lines[line.Number-1] {
				t.Errorf("line %d is said to be %q", line.Number, text[line.Start:line.End])
			}
		}
	})
}
