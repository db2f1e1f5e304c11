package spectest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// site is one value in a document, with its type if it has one.
type site struct {
	t *shape.Type
	v *jsontree.Value
}

// sites lists v and the values in it that t declares.
func sites(t *shape.Type, v *jsontree.Value) []site {
	t = t.Resolve()
	if t.Form == shape.Either && t.Option(v.Type) != nil {
		return sites(t.Option(v.Type), v)
	}
	if t.Form == shape.Union && t.MemberOf(v) != nil {
		// The union stays a site, so that the object can get the keys of another member.
		found := sites(t.MemberOf(v).Type, v)
		if mayBeAmbiguous(t) {
			found = append(found, site{t, v})
		}
		return found
	}
	found := []site{{t, v}}
	for i, item := range v.Items {
		if t.Form != shape.Map && t.ItemType(i) != nil {
			found = append(found, sites(t.ItemType(i), item)...)
		}
	}
	for _, member := range v.Members {
		if inner := t.ValueType(member.Key); inner != nil {
			found = append(found, sites(inner, member.Value)...)
		}
	}
	return found
}

// mutate changes one value of the document, mostly to one that is just valid or just not.
func (m *maker) mutate(root *shape.Type, document *jsontree.Value) {
	at := pick(m.dice, sites(root, document))
	t := at.t
	v := at.v
	switch {
	case m.oneIn(6):
		*v = *pick(m.dice, anything).Clone()
	case m.oneIn(6):
		*v = *m.value(t, 2)
	case v.Type == jsontree.Object && mayBeAmbiguous(t):
		for _, member := range m.object(pick(m.dice, t.Objects()), 1).Members {
			v.Set(member.Key, member.Value)
		}
	case v.Type == jsontree.Object:
		m.mutateObject(t, v)
	case v.Type == jsontree.Array && (t.Form == shape.List || t.Form == shape.Tuple):
		m.mutateList(t, v)
	case v.Type == jsontree.Number:
		v.Text = pick(m.dice, nearNumbers(t, v))
	case v.Type == jsontree.String:
		v.Text = pick(m.dice, m.nearStrings(t, v.Text))
	default:
		*v = *pick(m.dice, constants).Clone()
	}
}

func (m *maker) mutateObject(t *shape.Type, v *jsontree.Value) {
	if entries := cmp.Or(t.Further, t); entries.Key != nil && m.oneIn(2) {
		v.Set(pick(m.dice, nearKeys(entries.Key.Resolve())), m.value(entries.Elem, 1))
		return
	}
	if len(v.Members) == 0 || m.oneIn(4) {
		v.Set(pick(m.dice, hostileKeys), pick(m.dice, anything).Clone())
		return
	}
	member := &v.Members[m.IntN(len(v.Members))]
	switch m.IntN(9) {
	case 0:
		v.Members = append(v.Members, jsontree.Member{Key: member.Key, Value: member.Value.Clone()})
	case 1:
		v.Members = append(v.Members, jsontree.Member{Key: member.Key, Value: pick(m.dice, anything).Clone()})
	case 2:
		member.Key = pick(m.dice, []string{strings.ToUpper(member.Key), member.Key + "_", member.Key + "s"})
	case 3, 4:
		key := member.Key
		if len(t.Fields) > 0 {
			key = pick(m.dice, t.Fields).Key
		}
		v.Set(key, jsontree.NewNull())
	default:
		v.Delete(member.Key)
	}
}

func (m *maker) nearLength(t *shape.Type) int {
	lengths := []int64{0, 1, 2, 3, 4}
	if least, most := t.IntRange(); least < 5000 {
		lengths = append(lengths, max(least-1, 0), least)
		if most < 5000 {
			lengths = append(lengths, most, most+1)
		}
	}
	return int(pick(m.dice, lengths))
}

func (m *maker) mutateList(t *shape.Type, v *jsontree.Value) {
	switch {
	case len(v.Items) > 0 && (t.Unique && m.oneIn(2) || m.oneIn(6)):
		twin := pick(m.dice, v.Items).Clone()
		slices.Reverse(twin.Members)
		if twin.Type == jsontree.Number && !strings.ContainsAny(twin.Text, ".eE") {
			twin.Text += ".0"
		}
		v.Items = append(v.Items, twin)
	case m.oneIn(8):
		*v = *text(v.String())
	default:
		length := m.nearLength(t)
		for len(v.Items) < length {
			v.Items = append(v.Items, m.value(cmp.Or(t.ItemType(len(v.Items)), t.ItemType(0)), 1))
		}
		v.Items = v.Items[:length]
	}
}

func nearKeys(t *shape.Type) []string {
	near := []string{"0", "-0", "01", "+1", "1.0", "-1", "1e1", " 1", "1\n", "100", "low", "Low", "x-", "x-a", "😀😀", "abcde"}
	for _, edge := range []json.Number{t.Min, t.Max} {
		if n, err := edge.Int64(); err == nil {
			near = append(near, fmt.Sprint(n-1), fmt.Sprint(n), fmt.Sprint(n+1))
		}
	}
	return near
}

func nearNumbers(t *shape.Type, v *jsontree.Value) []string {
	near := []string{
		"-0", "0.5", "3.0", "1e2", "25E-1", "100e-2", "0e999", "9007199254740991", "9007199254740993", "-9007199254740992",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "1e19",
		"1.7976931348623157e308", "1e309", "1e-400",
		"1.0000000000000000001",
	}
	for _, edge := range []json.Number{t.Min, t.Max, json.Number(v.Text), t.Min, t.Max} {
		if n, ok := new(big.Int).SetString(edge.String(), 10); ok {
			one := big.NewInt(1)
			near = append(near, n.String()+".0", new(big.Int).Add(n, one).String(), new(big.Int).Sub(n, one).String())
		}
		if f, err := edge.Float64(); err == nil && math.Abs(f) < math.MaxFloat64 {
			near = append(near, edge.String(), float(math.Nextafter(f, math.Inf(1))).Text,
				float(math.Nextafter(f, math.Inf(-1))).Text)
		}
	}
	return near
}

func (m *maker) nearStrings(t *shape.Type, s string) []string {
	near := []string{"", s + "\n", " " + s, s + "x", strings.ToUpper(s), strings.ToLower(s)}
	switch t.Form {
	case shape.Timestamp:
		return append(near, badTimestamps...)
	case shape.Version:
		for _, major := range []uint64{0, 9, 10, 99, m.major, m.major + 1, m.major*10 + 1} {
			near = append(near, fmt.Sprint(major, ".0.0"))
		}
		return append(near, "0.0", "00.0.0", "0.01.0", "v0.0.0", "0.0.0-", "0.0.0+a_b", "0.0.0--", "0.0.0.0",
			"99999999999999999999.0.0")
	case shape.String:
		return append(near, m.characters(m.nearLength(t)), m.characters(m.nearLength(t)),
			strings.Repeat("😀", m.nearLength(t)), strings.Repeat("é", m.nearLength(t)))
	}
	return append(near, pick(m.dice, plainMembers), pick(m.dice, memberNames))
}
