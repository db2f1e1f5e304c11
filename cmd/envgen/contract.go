package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/generator"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// contractFlags are the flags that choose a spec and one of its kinds.
type contractFlags struct {
	spec, kind string
	fields     []string
}

func (f *contractFlags) addSpec(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.spec, "spec", "envgen.yaml", "the spec `file`")
	_ = cmd.MarkFlagFilename("spec", "yaml", "yml", "json")
}

// addKind adds --spec and --kind.
func (f *contractFlags) addKind(cmd *cobra.Command) {
	f.addSpec(cmd)
	cmd.Flags().StringVar(&f.kind, "kind", "", "the kind's `name`; may be left out if the spec has one kind")
	_ = cmd.RegisterFlagCompletionFunc("kind", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		s, err := f.load()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return kindNames(s), cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *contractFlags) addFields(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.fields, "field", nil,
		"add a custom field as `name:type` (string, number, boolean or string[]); name? is optional, and \" -- text\" describes it")
}

func (f *contractFlags) load() (*spec.Spec, error) { return spec.Load(f.spec) }

// loadKind returns the chosen kind with its custom fields.
func (f *contractFlags) loadKind() (*envelope.AnyKind, error) {
	s, err := f.load()
	if err != nil {
		return nil, err
	}
	return f.kindOf(s)
}

// kindOf is loadKind for a spec that is loaded already.
func (f *contractFlags) kindOf(s *spec.Spec) (*envelope.AnyKind, error) {
	described := s.Kind(f.kind)
	switch names := strings.Join(kindNames(s), ", "); {
	case f.kind == "" && len(s.Kinds) == 1:
		described = s.Kinds[0]
	case f.kind == "":
		return nil, fmt.Errorf("choose a kind with --kind: %s", names)
	case described == nil:
		return nil, fmt.Errorf("there is no kind %q; the kinds are %s", f.kind, names)
	}
	kind, err := generator.Kind(described)
	if err != nil || f.fields == nil {
		return kind, err
	}
	var custom []envelope.CustomField
	for _, flag := range f.fields {
		declaration, description, _ := strings.Cut(flag, " -- ")
		name, fieldType, ok := strings.Cut(declaration, ":")
		if !ok {
			return nil, fmt.Errorf("--field %q is not name:type, as in ticket:string", flag)
		}
		name, optional := strings.CutSuffix(strings.TrimSpace(name), "?")
		if fieldType = strings.TrimSpace(fieldType); fieldType == "bool" {
			fieldType = string(envelope.CustomBoolean) // As a spec spells it.
		}
		custom = append(custom, envelope.CustomField{
			Name: name, Type: envelope.CustomType(fieldType), Required: !optional, Description: strings.TrimSpace(description),
		})
	}
	return kind.WithFields(custom...)
}

func kindNames(s *spec.Spec) []string {
	names := make([]string, len(s.Kinds))
	for i, kind := range s.Kinds {
		names[i] = kind.Name
	}
	return names
}
