package shape

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Pattern is one regular expression in two spellings that match the same strings.
type Pattern struct {
	// Source is for JSON Schema, messages and JavaScript with the u flag.
	Source string `json:"source"`
	// Go is for package regexp, and must compile.
	Go string `json:"go"`

	once     sync.Once
	compiled *regexp.Regexp
}

// Matches reports whether the pattern matches anywhere in s.
func (p *Pattern) Matches(s string) bool {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.Go) })
	return p.compiled.MatchString(s)
}

// ParseTimestamp reads RFC 3339's date-time, but for leap seconds.
func ParseTimestamp(s string) (time.Time, bool) {
	// time.Parse takes more than the RFC does: a one-digit hour, a comma, an offset of 24:60.
	if len(s) < len("2006-01-02T15:04:05Z") || s[13] != ':' || s[19] == ',' {
		return time.Time{}, false
	}
	if zone := s[len(s)-6:]; (zone[0] == '+' || zone[0] == '-') && (zone[1:3] > "23" || zone[4:] > "59") {
		return time.Time{}, false
	}
	t, err := time.Parse(time.RFC3339, strings.ToUpper(s))
	return t, err == nil
}

// StampMajor returns the major of a version stamp: three numbers without leading zeros, and
// perhaps a suffix of letters, digits, dots, - and + that starts with - or +.
func StampMajor(stamp string) (major uint64, ok bool) {
	rest := stamp
	for part := range 3 {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		if digits == 0 || digits > 1 && rest[0] == '0' {
			return 0, false
		}
		if part == 0 {
			major, _ = strconv.ParseUint(rest[:digits], 10, 64) // Saturates.
		}
		if rest = rest[digits:]; part < 2 {
			if rest, ok = strings.CutPrefix(rest, "."); !ok {
				return 0, false
			}
		}
	}
	const suffixBytes = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz.+-"
	return major, rest == "" || len(rest) > 1 && (rest[0] == '-' || rest[0] == '+') && strings.Trim(rest, suffixBytes) == ""
}

// Major returns the contract's major version.
func (c *Contract) Major() uint64 {
	major, _ := StampMajor(c.Version)
	return major
}

// IsMultiple reports whether f is a whole multiple of step. It divides the decimals that people
// wrote, because in binary 0.3 is no multiple of 0.1.
func IsMultiple(f float64, step string) bool {
	value, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'e', -1, 64))
	divisor, _ := new(big.Rat).SetString(step)
	return value != nil && divisor != nil && divisor.Sign() != 0 && value.Quo(value, divisor).IsInt()
}
