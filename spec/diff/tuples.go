package diff

import (
	"fmt"
	"strconv"

	"github.com/envgen/envgen/internal/contract/sample"
	"github.com/envgen/envgen/runtime/envelope/jsontree"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

// compareTuples compares a tuple with a tuple or a list, place by place.
func (c *comparison) compareTuples(p *pair) {
	before, after := p.types[older], p.types[newer]
	if before.Form != after.Form && !c.Schemas {
		p.add(&finding{sort: TypeChanged, message: fmt.Sprintf("changes from %s to %s", describe(before), describe(after)), inCodeOnly: true})
	}
	c.compareConstraints(p)
	// The first place past the longer tuple's own items stands for all the rest.
	for index := range max(len(before.Items), len(after.Items)) + 1 {
		var at both[node]
		var items both[*shape.Type]
		for s, t := range p.types {
			if _, most := t.IntRange(); int64(index) < most {
				items[s] = t.ItemType(index)
			}
			if at[s] = stepInto(sample.Item, "")[s]; t.Form == shape.Tuple {
				at[s] = stepInto(sample.Slot, strconv.Itoa(index))[s]
			}
		}
		if items[older] == nil || items[newer] == nil {
			continue // The change of length says it all.
		}
		c.compareUse(p, at, items)
		if before.Form == after.Form && !c.Schemas {
			compareItemPresence(p, at, index)
		}
	}
}

// compareItemPresence finds an item that generated code holds in another way than before.
func compareItemPresence(p *pair, at both[node], index int) {
	wasRequired, _ := p.types[older].IntRange()
	isRequired, _ := p.types[newer].IntRange()
	switch place := int64(index); {
	case index >= len(p.types[older].Items) != (index >= len(p.types[newer].Items)):
		p.add(&finding{sort: TypeChanged, at: at, message: "moves between the tuple's own items and its rest", inCodeOnly: true})
	case place < wasRequired && place >= isRequired:
		short := where(&shape.Test{Op: shape.AtMost, Length: true, Values: shape.Values{jsontree.NewInt(place)}})
		p.add(&finding{sort: FieldNowOptional, message: fmt.Sprintf("may now end before its item %d", index), probes: []probe{{home: newer, goal: short}}})
	}
}
