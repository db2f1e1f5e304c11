package schema

import (
	"math"
	"regexp"
	"strconv"
	"testing"
)

func TestDigitsPatternMatchesItsRangeAlone(t *testing.T) {
	edges := []int64{math.MinInt64, -1000, -101, -10, -9, -1, 0, 1, 7, 10, 19, 99, 100, 255, 1204, math.MaxInt64}
	for i, lo := range edges[:len(edges)-1] {
		for _, hi := range edges[max(i, 1):] {
			pattern := regexp.MustCompile(digitsPattern(lo, hi))
			for n := int64(-1300); n <= 1300; n++ {
				if pattern.MatchString(strconv.FormatInt(n, 10)) != (lo <= n && n <= hi) {
					t.Fatalf("%s, for %d to %d, is wrong about %d", pattern, lo, hi, n)
				}
			}
		}
	}
}
