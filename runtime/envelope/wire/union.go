package wire

import (
	"strconv"

	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// Tag returns the tag that the next object has under key, and stays before that object. A boolean or
// a whole number is returned as its text. The member's own reader then checks the tag's type.
func (d *Decoder) Tag(key string) string { return d.Member(&Union{tag: key}) }

// Union tells the members of a union apart where an object may have no tag.
type Union struct {
	tag     string
	members []Choice
}

// Choice is one member of a Union.
type Choice struct {
	name   string
	layout *Layout
}

// Member is the member with the given name or tag, and the given keys.
func Member(name string, layout *Layout) Choice { return Choice{name, layout} }

// NewUnion takes the key of the union's tag, which is empty if it has none.
func NewUnion(tag string, members ...Choice) *Union { return &Union{tag, members} }

// Member names the member that the next object is, and stays before that object. An object without a
// tag must have the required keys of exactly one member, or the choice is left to the interpreter.
func (d *Decoder) Member(union *Union) (name string) {
	if d.mode.Trusted && union.tag == "" {
		return d.String() // WithMembers has put it there.
	}
	start, depth, base := d.pos, d.depth, len(d.keys)
	more := d.first('{', '}')
	for ; more; more = d.more('}') {
		key := d.key()
		if key == union.tag && key != "" {
			name = d.tagValue()
			break
		}
		d.keys = append(d.keys, key)
		d.skip()
	}
	if !more {
		name = d.onlyCandidate(union, d.keys[base:])
	}
	d.keys = d.keys[:base]
	// Without a limit, unions inside unions would be read once more for each level.
	d.lookahead += d.pos - start
	if d.Require(d.lookahead <= 8*d.pos); !d.unsure {
		d.pos, d.depth = start, depth
	}
	return name
}

func (d *Decoder) tagValue() string {
	switch d.peek() {
	case '"':
		return d.String()
	case 't', 'f':
		return strconv.FormatBool(d.Bool())
	}
	return strconv.FormatInt(d.Int(), 10)
}

// onlyCandidate returns the one member whose required keys are all among keys.
func (d *Decoder) onlyCandidate(union *Union, keys []string) (name string) {
	candidates := 0
	for _, member := range union.members {
		if member.layout.isMetBy(keys) {
			name = member.name
			candidates++
		}
	}
	// In a reply, a key that is spelled another way can make another member a candidate too.
	if candidates != 1 || d.mode.Placeholders != nil {
		d.GiveUp()
	}
	return name
}

// isMetBy reports whether keys has each required key. A key that comes twice can mislead it, but no
// member's reader accepts such an object.
func (l *Layout) isMetBy(keys []string) bool {
	missing := l.requiredCount
	for _, key := range keys {
		if field, known := l.index[key]; known && l.keys[field].required {
			missing--
		}
	}
	return missing == 0
}

// WithMembers returns the Trusted text of a valid value of type t. It is the value's JSON, but that
// each object of a union without a tag comes after the name of its member.
func WithMembers(t *shape.Type, v *jsontree.Value) string { return string(appendTrusted(nil, t, v)) }

// appendTrusted takes a nil t for the value of a key that is merely kept.
func appendTrusted(text []byte, t *shape.Type, v *jsontree.Value) []byte {
	form := shape.Any
	if t != nil {
		t = t.Resolve()
		form = t.Form
	}
	switch {
	case v.Type == jsontree.Object && form == shape.Union:
		member := t.MemberOf(v)
		if t.Tag == "" {
			text = jsontree.AppendString(text, member.Value)
		}
		return appendTrusted(text, member.Type, v)
	case v.Type == jsontree.Object && (form == shape.Object || form == shape.Map):
		text = append(text, '{')
		for i, m := range v.Members {
			text = append(jsontree.AppendString(commaBefore(text, i), m.Key), ':')
			text = appendTrusted(text, t.ValueType(m.Key), m.Value)
		}
		return append(text, '}')
	case v.Type == jsontree.Array && (form == shape.List || form == shape.Tuple):
		text = append(text, '[')
		for i, item := range v.Items {
			text = appendTrusted(commaBefore(text, i), t.ItemType(i), item)
		}
		return append(text, ']')
	}
	return append(text, v.String()...)
}

func commaBefore(text []byte, index int) []byte {
	if index == 0 {
		return text
	}
	return append(text, ',')
}
