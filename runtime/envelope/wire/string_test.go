package wire

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// agreeOnStrings holds the fast path to encoding/json, which differs only in that it mends invalid UTF-8.
func agreeOnStrings(t *testing.T, text string) {
	t.Helper()
	var want []string
	valid := json.Unmarshal([]byte(text), &want) == nil && utf8.ValidString(text)
	got, end, sure := Decode(text, 0, Mode{MaxDepth: 1}, (*Decoder).Strings)
	if sure = sure && strings.TrimSpace(text[end:]) == ""; sure != valid || sure && !slices.Equal(*got, want) {
		t.Fatalf("%.200q: sure %v, valid %v, same strings %v", text, sure, valid, slices.Equal(*got, want))
	}
}

func TestAnyByteAtAnyPlaceInAString(t *testing.T) {
	pieces := []string{`\n`, `\"`, `\\`, `\u00e9`, `\ud83d\ude00`, "é", "日", "😀", "\xe6\x97", "\xe6" + `\u0097` + "\xa5"}
	for b := range 256 {
		pieces = append(pieces, string([]byte{byte(b)}))
	}
	for _, piece := range pieces {
		for before := range 35 {
			// What follows decides whether the piece is met in a whole word or near the end of the text.
			for _, after := range []int{0, 1, 7, 8, 15, 16, 40} {
				agreeOnStrings(t, `["`+strings.Repeat("a", before)+piece+strings.Repeat("z", after)+`"]`)
			}
		}
	}
}

func TestStringsThatCrossBlocks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "plain words ", "é", "日本", `\n`, `\u00e9`, strings.Repeat("x", 100)}
	for range 40 {
		items := make([]string, 1+random.IntN(300))
		for i := range items {
			var item strings.Builder
			for range random.IntN(1 << random.IntN(11)) {
				item.WriteString(pieces[random.IntN(len(pieces))])
			}
			items[i] = `"` + item.String() + `"`
		}
		agreeOnStrings(t, "["+strings.Join(items, ",")+"]")
	}
	agreeOnStrings(t, `["a","`+strings.Repeat("x", 3*blockSize)+`\n`+strings.Repeat("é", blockSize)+`","b"]`)
}
