package shape

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

// GoOptional says how Go holds a field that may be absent.
type GoOptional string

// The ways to hold an optional field.
const (
	GoWrapped GoOptional = ""        // in an envelope.Optional
	GoPointer GoOptional = "pointer" // nil is absent
	GoZero    GoOptional = "zero"    // the zero value is absent
)

// GoTag is one key of a struct tag, with its value.
type GoTag struct{ Key, Value string }

// ChosenGoType returns the go_type of t, or else of a named type that it refers to, or "".
func (t *Type) ChosenGoType() string {
	for t.GoType == "" && t.Form == Ref {
		t = t.Target
	}
	return t.GoType
}

// GoIntRange returns the least and the greatest of a contract's whole numbers that a Go type holds.
// It reports false if the type is not one of Go's integers.
func GoIntRange(goType string) (lo, hi int64, ok bool) {
	switch goType {
	case "int8":
		return math.MinInt8, math.MaxInt8, true
	case "int16":
		return math.MinInt16, math.MaxInt16, true
	case "int32", "rune":
		return math.MinInt32, math.MaxInt32, true
	case "int":
		return math.MinInt, math.MaxInt, true
	case "int64":
		return math.MinInt64, math.MaxInt64, true
	case "uint8", "byte":
		return 0, math.MaxUint8, true
	case "uint16":
		return 0, math.MaxUint16, true
	case "uint32":
		return 0, math.MaxUint32, true
	case "uint", "uintptr":
		return 0, min(math.MaxUint, math.MaxInt64), true
	case "uint64":
		return 0, math.MaxInt64, true
	}
	return 0, 0, false
}

// GoMisfit says what t's Go type would need of a value that it cannot hold, and is "" for one that it
// can. The value is valid otherwise.
func (t *Type) GoMisfit(v *jsontree.Value) string {
	switch goType := t.ChosenGoType(); {
	case goType == "":
	case goType == "float32":
		if _, err := strconv.ParseFloat(v.Text, 32); err != nil {
			return "a number from -3.4e38 to 3.4e38"
		}
	case goType == "time.Time":
		if _, ok := ExactTime(v.Text); !ok {
			return "a time with at most nine digits after the seconds"
		}
	case goType == "time.Duration" && v.Type == jsontree.String:
		if _, ok := ParseDuration(v.Text); !ok {
			return "a duration of whole nanoseconds below 292 years, written without years or months"
		}
	default:
		n, _ := v.Int()
		if lo, hi, isInt := GoIntRange(goType); isInt && (n < lo || n > hi) {
			return "a whole number from " + strconv.FormatInt(lo, 10) + " to " + strconv.FormatInt(hi, 10)
		}
	}
	return ""
}

// ExactTime is ParseTimestamp, but refuses digits that a time.Time would drop.
func ExactTime(s string) (time.Time, bool) {
	moment, ok := ParseTimestamp(s)
	_, fraction, _ := strings.Cut(s, ".")
	if end := strings.IndexAny(fraction, "Zz+-"); end >= 0 {
		fraction = fraction[:end]
	}
	return moment, ok && isWholeNanoseconds(fraction)
}

func isWholeNanoseconds(fraction string) bool { return len(strings.TrimRight(fraction, "0")) <= 9 }

var durationParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^P(?:0+Y)?(?:0+M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:[.,](\d+))?S)?)?$`)
})

// ParseDuration reads a valid ISO 8601 duration that a time.Duration holds exactly. A day has 24
// hours. Years and months have no fixed length, and are refused.
func ParseDuration(s string) (total time.Duration, ok bool) {
	parts := durationParts().FindStringSubmatch(s)
	if parts == nil || !isWholeNanoseconds(parts[6]) {
		return 0, false
	}
	parts[6] = (parts[6] + "000000000")[:9]
	const day = 24 * time.Hour
	for i, unit := range []time.Duration{7 * day, day, time.Hour, time.Minute, time.Second, time.Nanosecond} {
		count, err := strconv.ParseInt("0"+parts[i+1], 10, 64)
		if err != nil || time.Duration(count) > (math.MaxInt64-total)/unit {
			return 0, false
		}
		total += time.Duration(count) * unit
	}
	return total, true
}

// FormatDuration writes d as ISO 8601 does, in hours, minutes and seconds. A negative one gets a
// minus sign, which no contract admits.
func FormatDuration(d time.Duration) string {
	text := "PT"
	size := uint64(d)
	if d < 0 {
		text = "-PT"
		size = -size
	}
	if hours := size / uint64(time.Hour); hours > 0 {
		text += strconv.FormatUint(hours, 10) + "H"
	}
	if minutes := size / uint64(time.Minute) % 60; minutes > 0 {
		text += strconv.FormatUint(minutes, 10) + "M"
	}
	if rest := time.Duration(size % uint64(time.Minute)); rest > 0 || d == 0 {
		digits := strconv.FormatFloat(rest.Seconds(), 'f', 9, 64)
		text += strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + "S"
	}
	return text
}
