package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

type contender struct {
	name string
	run  func() error
}

// compare runs the contenders in turns, so that a busy machine slows them all alike, and prints each
// one's median time as a multiple of the first one's.
func compare(b *testing.B, contenders ...contender) {
	b.Helper()
	batches := make([]int, len(contenders))
	for i, c := range contenders {
		timeOf(b, c, 1) // Peers compile their decoders on first use.
		for batches[i] = 1; timeOf(b, c, batches[i])*time.Duration(batches[i]) < 20*time.Millisecond; {
			batches[i] *= 2
		}
	}
	times := make([][]time.Duration, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			times[i] = append(times[i], timeOf(b, c, batches[i]))
		}
	}
	fmt.Printf("\n| %s | time | ratio |\n|---|--:|--:|\n", b.Name())
	for i, c := range contenders {
		fmt.Printf("| %s | %v | %.2f |\n", c.name, threeDigits(median(times[i])), float64(median(times[i]))/float64(median(times[0])))
	}
	b.ReportMetric(0, "ns/op") // A round of all the contenders means nothing.
}

func timeOf(b *testing.B, c contender, runs int) time.Duration {
	start := time.Now()
	for range runs {
		if err := c.run(); err != nil {
			b.Fatalf("%s: %v", c.name, err)
		}
	}
	return time.Since(start) / time.Duration(runs)
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func threeDigits(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
