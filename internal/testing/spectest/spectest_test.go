package spectest

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/envgen/envgen/internal/testing/effort"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/envelope/shape"
)

var seeds = flag.Uint64("seeds", 100, "how many random specs to try")

func TestTheSameSeedGivesTheSameResult(t *testing.T) {
	a, b := Spec(t, 7), Spec(t, 7)
	if !bytes.Equal(a.Source, b.Source) || !slices.Equal(Documents(a.Kinds[0], 1, 20), Documents(b.Kinds[0], 1, 20)) {
		t.Error("two runs differ")
	}
}

func TestEveryFormTestAndProblemIsReached(t *testing.T) {
	reached := map[string]bool{}
	for seed := range effort.Rounds(*seeds) {
		for _, kind := range SpecOrImporter(t, seed).Kinds {
			kind.Type.Walk(func(t *shape.Type) {
				reached["form:"+string(t.Form)] = true
				for _, trait := range traits(t) {
					reached[trait] = true
				}
				for _, rule := range t.Rules {
					for _, leaf := range rule.Require.Leaves() {
						reached[fmt.Sprint("test:", leaf.Op)], reached[fmt.Sprint("test:", leaf.Quantifier)] = true, true
					}
				}
			})
			for _, document := range Documents(kind, seed, 30) {
				_, err := envelope.FromShape(kind, "").Decode([]byte(document))
				if refusal, ok := errors.AsType[*envelope.Error](err); ok {
					reached[refusal.Problems[0].Code] = true
				}
			}
		}
	}
	for _, want := range strings.Fields(`
		form:string form:int form:number form:bool form:any form:timestamp form:version form:const form:enum form:list form:map
		form:object form:union form:either form:tuple tuple:rest tuple:optional keys:string keys:int keys:enum further format:email format:duration
		tag:bool tag:int tag:default match:one match:first enum:open imported
		test:== test:< test:<= test:> test:>= test:empty test:present test:matches test:some test:every
		type missing unknown_key duplicate_key enum const length range multiple overflow pattern unique timestamp version newer_version rule`) {
		if !reached[want] {
			t.Errorf("nothing reached %s", want)
		}
	}
	if reached["syntax"] || reached["cut_off"] {
		t.Error("a document is not well-formed")
	}
}

// traits names what a type uses beyond its form.
func traits(t *shape.Type) (names []string) {
	least, _ := t.IntRange()
	isUnion := t.Form == shape.Union
	for name, has := range map[string]bool{
		"tuple:rest":               t.Form == shape.Tuple && t.Elem != nil,
		"tuple:optional":           t.Form == shape.Tuple && least < int64(len(t.Items)),
		"enum:open":                t.Open,
		"imported":                 strings.HasPrefix(t.Name, libraryName+"."),
		"further":                  t.Further != nil,
		"format:" + t.Format:       t.Format != "",
		"tag:" + string(t.TagType): isUnion,
		"tag:default":              isUnion && t.Tag != "" && !t.Members[0].NeedsTag(),
		"match:one":                isUnion && t.Tag == "" && !t.FirstMatch,
		"match:first":              t.FirstMatch,
	} {
		if has {
			names = append(names, name)
		}
	}
	if t.Key != nil {
		names = append(names, "keys:"+string(t.Key.Resolve().Form))
	}
	return names
}
