package sample

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// timestampPattern leaves out the 29th of February, and years far from ours.
const timestampPattern = `^[12]\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)` +
	`[Tt](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$`

// texts yields strings that people would choose, and then those that a search finds.
func (b *builder) texts(t *shape.Type, r request, yield sink) {
	lo, hi := int64(0), int64(math.MaxInt64)
	var conditions []condition
	var usual []string
	switch t.Form {
	case shape.Timestamp:
		usual = []string{"2025-01-31T09:30:00Z", "2025-01-31T09:30:00.000Z", "2025-01-31T09:30:00+00:00"}
		conditions = []condition{{timestampPattern, true}}
	case shape.Version:
		usual = []string{b.contract.Version}
		conditions = []condition{{fmt.Sprintf(`^(?:%d|0)(?:\.(?:0|[1-9]\d*)){2}(?:[-+][0-9A-Za-z.+-]+)?$`, b.contract.Major()), true}}
		if b.forPrompt || b.forAgent { // An older series is out of date.
			conditions = append(conditions, condition{"^" + regexp.QuoteMeta(shape.Series(b.contract.Version)+"."), true})
		}
	default:
		lo, hi = t.IntRange()
		if format, ok := shape.FormatNamed(t.Format); ok {
			usual = []string{format.Example}
		} else if b.forPrompt && r.field != nil && t != anyOptions[1] {
			if placeholder := r.field.Placeholder(t); placeholder != "" {
				usual = []string{placeholder}
			}
		} else if b.forAgent && r.field != nil {
			usual = []string{"sample " + r.field.Key}
		}
	}
	var seen []string
	// offer passes over a string that is not valid or does not meet the demands.
	offer := func(text string) bool {
		v := jsontree.NewString(text)
		if !b.valid(t, v) || !r.metBy(t, v) {
			return b.spend(1)
		}
		seen = append(seen, text)
		return yield(v)
	}
	for _, text := range usual {
		if !offer(text) {
			return
		}
	}
	if t.Form != shape.String {
		defer b.giveUp() // Their patterns here leave out some valid values.
	}
	if t.Pattern != nil {
		conditions = append(conditions, condition{t.Pattern.Go, true})
	}
	for _, d := range r.demands {
		switch {
		case !d.here() || d.test.Length:
		case d.test.Op == shape.Matches:
			conditions = append(conditions, condition{d.test.Pattern.Go, d.affirms()})
		case d.test.Op == shape.Equal:
			for _, v := range d.test.Values {
				if v.Type == jsontree.String {
					seen = append(seen, v.Text)
				}
			}
		}
	}
	for _, allowed := range emptyLast(lengths(lo, hi, r.demands)) {
		if allowed.lo > maxSize {
			b.giveUp()
			continue
		}
		if len(conditions) == 0 && !countUp(allowed, offer) {
			return
		}
		for {
			text, found := b.searchText(append(slices.Clip(conditions), noneOf(seen)...), allowed)
			if !found {
				break
			}
			if seen = append(seen, text); !offer(text) || !neighbours(text, offer) {
				return
			}
		}
	}
}

// countUp offers a, b, c and so on, padded to the least length.
func countUp(allowed span, offer func(string) bool) bool {
	for n := int64(10); ; n++ {
		text := strconv.FormatInt(n, 36)
		if int64(len(text)) > allowed.hi {
			return true
		}
		if !offer(strings.Repeat("a", max(0, int(allowed.lo)-len(text))) + text) {
			return false
		}
	}
}

// neighbours offers the strings that differ from text in one of its last characters, which is much
// cheaper than a search for each.
func neighbours(text string, offer func(string) bool) bool {
	runes := []rune(text)
	for i := len(runes) - 1; i >= max(0, len(runes)-8); i-- {
		own := runes[i]
		for _, runes[i] = range readable[:36] {
			if runes[i] != own && !offer(string(runes)) {
				return false
			}
		}
		runes[i] = own
	}
	return true
}

func noneOf(texts []string) []condition {
	if len(texts) == 0 {
		return nil
	}
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = regexp.QuoteMeta(text)
	}
	return []condition{{"^(?:" + strings.Join(quoted, "|") + ")$", false}}
}
