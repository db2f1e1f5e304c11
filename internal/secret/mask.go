// Package secret finds the secrets in an environment and in .env files, and masks them in text.
//
// Text is masked where it enters envgen: in the output of a command, in what a gate returns and in
// what an agent says. All that is stored, printed or sent is made from such text.
package secret

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Masked stands in for a secret.
const Masked = "***"

// window is the length of the shortest part of a secret that is recognised. Parts matter because
// programs shorten what they print, as pytest does with a long value.
const window = 8

// Mask hides secrets. A nil Mask hides nothing. It is safe for concurrent use once nothing more is added.
type Mask struct {
	// short has the secrets that are shorter than a window, longest first.
	short []string
	// whole has each longer secret, and each line of one, in all the forms in which it may show.
	whole map[string]bool
	// windows has every stretch of those that is a window long, packed into a number.
	windows map[uint64]bool
	// sieve has a flag for the hash of each window, which spares most bytes a look into the map.
	sieve *[1 << sieveBits]bool

	// marked has the names of the variables that the caller called secret, and says which were seen.
	marked map[string]bool
}

const sieveBits = 18

func sieveIndex(packed uint64) uint64 { return packed * 0x9E3779B97F4A7C15 >> (64 - sieveBits) }

// Add makes the mask hide these values, however short or ordinary they are.
func (m *Mask) Add(values ...string) {
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) >= window {
			m.addLong(value)
		} else if value != "" {
			m.short = append(m.short, value, escapedForJSON(value))
		}
	}
	slices.SortFunc(m.short, func(a, b string) int { return len(b) - len(a) })
}

func (m *Mask) addLong(value string) {
	if m.sieve == nil {
		m.whole = map[string]bool{}
		m.windows = map[uint64]bool{}
		m.sieve = new([1 << sieveBits]bool)
	}
	hasLines := strings.Contains(value, "\n")
	for _, form := range formsOf(value) {
		m.whole[form] = true
		var packed uint64
		for i := range len(form) {
			packed = packed<<8 | uint64(form[i])
			// A key file's indentation is no secret, and all indented output would share it.
			if i < window-1 || hasLines && strings.Contains(form[i+1-window:i+1], "   ") {
				continue
			}
			m.windows[packed] = true
			m.sieve[sieveIndex(packed)] = true
		}
	}
}

// formsOf returns a secret as programs write it: plain, escaped, line by line and in base64.
func formsOf(value string) []string {
	forms := []string{value, escapedForJSON(value), html.EscapeString(value), url.QueryEscape(value)}
	for line := range strings.Lines(value) {
		forms = append(forms, strings.TrimSpace(line))
	}
	// In a header such as Basic authorization the secret begins at any byte of a group of three.
	for skipped := range 3 {
		rest := value[skipped:]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
	}
	return forms
}

func escapedForJSON(value string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // A string can always be encoded.
	return strings.TrimSuffix(quoted.String()[1:], "\"\n")
}

// Clone returns a mask for another goroutine, which may use it while more is added to this one.
func (m *Mask) Clone() *Mask {
	clone := &Mask{short: slices.Clone(m.short), whole: maps.Clone(m.whole), windows: maps.Clone(m.windows)}
	if m.sieve != nil {
		clone.sieve = new(*m.sieve)
	}
	return clone
}

// Empty reports whether the mask hides nothing.
func (m *Mask) Empty() bool { return m == nil || m.sieve == nil && len(m.short) == 0 }

// Text returns text with each secret, and each part of one, replaced by [Masked].
func (m *Mask) Text(text string) string {
	if m.Empty() {
		return text
	}
	if m.sieve != nil {
		text = m.hideLong(text)
	}
	for _, value := range m.short {
		text = strings.ReplaceAll(text, value, Masked)
	}
	return text
}

// InPlace masks each of the texts.
func (m *Mask) InPlace(texts ...*string) {
	for _, text := range texts {
		*text = m.Text(*text)
	}
}

// hideLong finds the runs of text that overlapping windows of secrets cover, in one pass.
func (m *Mask) hideLong(text string) string {
	var out strings.Builder
	var copied, from, to int
	closeRun := func() {
		if start, end, hide := m.hiddenPart(text, from, to); hide {
			out.WriteString(text[copied:start])
			out.WriteString(Masked)
			copied = end
		}
	}
	var packed uint64
	for i := range len(text) {
		packed = packed<<8 | uint64(text[i])
		if i < window-1 || !m.sieve[sieveIndex(packed)] || !m.windows[packed] {
			continue
		}
		if start := i + 1 - window; start >= to {
			closeRun()
			from = start
		}
		to = i + 1
	}
	closeRun()
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// words matches a run that is prose or a plain name. A secret such as "change-me-in-production"
// shares its words with honest text, which must stay readable.
var words = regexp.MustCompile(`^[-_ ./]*(?:(?:[A-Z]?[a-z]{1,13}|[A-Z]{1,13})(?:[-_ ./]+|$)){1,2}$`)

// maxWords is the length of the longest run that can pass for words.
const maxWords = 40

// holdsWhole reports whether a short run has a whole secret in it.
func (m *Mask) holdsWhole(run string) bool {
	for start := range run {
		for end := start + window; end <= len(run); end++ {
			if m.whole[run[start:end]] {
				return true
			}
		}
	}
	return false
}

// syntax has the characters that hold a JSON or XML report together, and so stay at the ends of a part.
const syntax = "\"\\<>\r\n"

// hiddenPart decides how much of the run text[from:to] is hidden.
func (m *Mask) hiddenPart(text string, from, to int) (start, end int, hide bool) {
	run := text[from:to]
	if run == "" || m.whole[run] {
		return from, to, run != ""
	}
	isShortened := strings.HasSuffix(text[:from], "...") || strings.HasSuffix(text[:from], "…") ||
		strings.HasPrefix(text[to:], "...") || strings.HasPrefix(text[to:], "…")
	if !isShortened && len(run) <= maxWords && words.MatchString(run) && !m.holdsWhole(run) {
		return from, to, false
	}
	start = to - len(strings.TrimLeft(run, syntax))
	end = from + len(strings.TrimRight(run, syntax))
	// To hide the n of a \n would break the JSON around it.
	backslashes := from - len(strings.TrimRight(text[:from], `\`))
	if start == from && backslashes%2 == 1 {
		start++
	}
	// Different characters share bytes, so a run can begin or end inside one.
	for start < end && !utf8.RuneStart(text[start]) {
		start++
	}
	for start < end && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return start, end, start < end
}

type contextKey struct{}

// With returns a context under which the output of every command is masked.
func With(ctx context.Context, mask *Mask) context.Context {
	return context.WithValue(ctx, contextKey{}, mask)
}

// From returns the mask of a context. It is nil if the context has none.
func From(ctx context.Context) *Mask {
	mask, _ := ctx.Value(contextKey{}).(*Mask)
	return mask
}
