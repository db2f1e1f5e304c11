package bench

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"
)

type contender struct {
	name string
	run  func() error
}

// compare runs the contenders in turns, and prints each one's median time and median ratio to the first.
// Ratios are taken within a round, so that a machine whose speed drifts slows both sides alike.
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
	printRatios(b, contenders, times)
}

// printRatios takes the times of each contender, round by round.
func printRatios(b *testing.B, contenders []contender, times [][]time.Duration) {
	fmt.Printf("\n| %s | time | ratio |\n|---|--:|--:|\n", b.Name())
	for i, c := range contenders {
		ratios := make([]float64, len(times[i]))
		for round, took := range times[i] {
			ratios[round] = float64(took) / float64(times[0][round])
		}
		fmt.Printf("| %s | %v | %.2f |\n", c.name, threeDigits(median(times[i])), median(ratios))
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

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func threeDigits(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
