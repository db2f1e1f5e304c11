package description

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
)

func TestLay(t *testing.T) {
	long := strings.Repeat("x", widest)
	got := Lay(`{"fields":[{"key":"a","type":{"min":-1.5e+3}},{"doc":"` + long + `","values":[true,null]}],"example":{"b":[{}],"c":[]}}`)
	want := `{
  "fields": [
    {"key": "a", "type": {"min": -1.5e+3}},
    {
      "doc": "` + long + `",
      "values": [true, null]
    }
  ],
  "example": {
    "b": [
      {}
    ],
    "c": []
  }
}`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func FuzzLay(f *testing.F) {
	f.Add("{\"a`\":[\"${x}\",\"\\\\\",\"\\\"]\",\"\u202e\u2028\ufeff\U000e0041\x7f\",1E5,false],\"example\":[[{\"example\":0}]]}")
	f.Add(`"$"`)
	f.Fuzz(func(t *testing.T, text string) {
		var compact bytes.Buffer
		want, err := jsontree.Parse(text)
		if err != nil || json.Compact(&compact, []byte(text)) != nil {
			t.Skip()
		}
		laid := Lay(compact.String())
		if got, err := jsontree.Parse(laid); err != nil || got.String() != want.String() {
			t.Errorf("%s became %s: %v", text, laid, err)
		}
		if strings.ContainsAny(laid, "`\r\u202e\u2028\ufeff") || strings.Contains(laid, "${") {
			t.Errorf("a raw string cannot hold %q", laid)
		}
	})
}
