package logic

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Judge evaluates f on a value of its JSON type. The result is True or False, or else a formula
// with the Unknown atoms that the verdict hangs on.
func (d *Document) Judge(f *Formula, v *jsontree.Value) *Formula {
	d.Spend(1)
	if f.Op == Constant {
		return f
	}
	if f.IsAtom() {
		return d.judgeAtom(f, v)
	}
	parts := make([]*Formula, len(f.Parts))
	for i, part := range f.Parts {
		if parts[i] = d.Judge(part, v); f.Op == And && parts[i] == False || f.Op == Or && parts[i] == True {
			return parts[i]
		}
	}
	return d.Join(f.Op, parts...)
}

// Has reports whether v is certainly in the set.
func (d *Document) Has(set Set, v *jsontree.Value) bool { return d.Judge(set[v.Type], v) == True }

func (d *Document) fits(n *Node, v *jsontree.Value) *Formula {
	if v == nil {
		return True
	}
	return d.Judge(n.Set()[v.Type], v)
}

func (d *Document) judgeAtom(f *Formula, v *jsontree.Value) *Formula {
	var verdicts []*Formula
	switch f.Op {
	case Values:
		return Of(f.fingerprints[v.Fingerprint()])
	case Integer:
		return Of(v.IsWhole())
	case Minimum, Maximum, MultipleOf:
		return judgeNumber(f, v)
	case MinSize:
		return Of(size(v) >= f.Count)
	case MaxSize:
		return Of(size(v) <= f.Count)
	case Matches:
		return Of(f.Pattern.Matches(v.Text))
	case DateTime:
		_, ok := shape.ParseTimestamp(v.Text)
		return Of(ok)
	case Unique:
		seen := map[string]bool{}
		for _, item := range v.Items {
			seen[item.Fingerprint()] = true
		}
		return Of(len(seen) == len(v.Items))
	case Property:
		d.Spend(len(v.Members) / 16)
		return d.fits(f.Child, v.Get(f.Key))
	case Required:
		return Of(v.Get(f.Key) != nil)
	case Item, Items, Contains:
		for i, item := range v.Items {
			if index := int64(i); index == f.Count || index > f.Count && f.Op != Item {
				verdicts = append(verdicts, d.fits(f.Child, item))
			}
		}
		if f.Op == Contains {
			return d.Join(Or, verdicts...)
		}
	case Others, Names:
		for _, m := range v.Members {
			if f.Op == Names {
				verdicts = append(verdicts, d.fits(f.Child, jsontree.NewString(m.Key)))
			} else if f.Covers(m.Key) {
				verdicts = append(verdicts, d.fits(f.Child, m.Value))
			}
		}
	case NumberKeys:
		for _, m := range v.Members {
			number, err := jsontree.Parse(m.Key)
			if err != nil || number.Type != jsontree.Number || number.Text != m.Key {
				return False
			}
			verdicts = append(verdicts, d.fits(f.Child, number))
		}
	case Unknown:
		return f
	}
	return d.Join(And, verdicts...)
}

func size(v *jsontree.Value) int64 {
	return int64(utf8.RuneCountInString(v.Text) + len(v.Items) + len(v.Members))
}

func judgeNumber(f *Formula, v *jsontree.Value) *Formula {
	n := Rat(v.Text)
	switch {
	case n == nil:
		return f
	case f.Op == MultipleOf:
		return Of(n.Quo(n, f.Number).IsInt())
	}
	order := n.Cmp(f.Number)
	return Of(order == 0 && !f.Exclusive || order > 0 && f.Op == Minimum || order < 0 && f.Op == Maximum)
}

// maxDigits keeps a number such as 1e999999999 from being written out.
const maxDigits = 1000

// Rat returns the exact value of a JSON number, or nil if it has too many digits.
func Rat(literal string) *big.Rat {
	if _, exponent, ok := strings.Cut(strings.ToLower(literal), "e"); ok {
		if n, err := strconv.Atoi(exponent); err != nil || n > maxDigits || n < -maxDigits {
			return nil
		}
	}
	if len(literal) > maxDigits {
		return nil
	}
	n, _ := new(big.Rat).SetString(literal)
	return n
}

// Finite lists the values of one JSON type that may satisfy f, if they can be listed.
func (d *Document) Finite(f *Formula, t jsontree.Type) (values shape.Values, ok bool) {
	switch t {
	case jsontree.Null:
		values, ok = shape.Values{jsontree.NewNull()}, true
	case jsontree.Bool:
		values, ok = shape.Values{jsontree.NewBool(true), jsontree.NewBool(false)}, true
	default:
		values, ok = d.candidates(f)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(v *jsontree.Value) bool {
		fingerprint := v.Fingerprint()
		repeated := seen[fingerprint]
		seen[fingerprint] = true
		// A list of alternatives need not be searched again for each of its own values.
		return repeated || !isList(f) && d.Judge(f, v) == False
	}), ok
}

func isList(f *Formula) bool {
	return f.Op == Or && !slices.ContainsFunc(f.Parts, func(part *Formula) bool { return part.Op != Values })
}

func (d *Document) candidates(f *Formula) (values shape.Values, ok bool) {
	d.Spend(1 + len(f.Values))
	branches := f.Parts
	switch f.Op {
	case Constant:
		return nil, f == False
	case Values:
		return f.Values, true
	case And:
		for _, part := range f.Parts {
			if values, ok = d.candidates(part); ok {
				return values, true
			}
		}
		return nil, false
	case If:
		branches = []*Formula{d.Join(And, f.Parts[0], f.Parts[1]), f.Parts[2]}
	case Or, One:
	default:
		return nil, false
	}
	for _, branch := range branches {
		more, ok := d.candidates(branch)
		if !ok {
			return nil, false
		}
		values = append(values, more...)
	}
	return values, true
}
