package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/spec"
)

// contractFlags are the flags that choose a spec and one of its kinds.
type contractFlags struct {
	spec, kind string
	fields     []string
}

func (f *contractFlags) addSpec(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.spec, "spec", "envgen.yaml", "the spec `file`, or its folder")
	_ = cmd.MarkFlagFilename("spec", "yaml", "yml", "json")
}

// findSpecInFolder lets --spec name a contract's folder or its lock, since a consumer has no spec to name.
func findSpecInFolder(cmd *cobra.Command) error {
	name, _ := cmd.Flags().GetString("spec") // A command without the flag gives "".
	if filepath.Base(name) == frozen.LockFile {
		name = filepath.Dir(name)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return cmd.Flags().Set("spec", filepath.Join(name, spec.DefaultName))
	}
	return nil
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
		return contract.KindNames(s), cobra.ShellCompDirectiveNoFileComp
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
	kind, err := contract.Choice{Kind: f.kind}.KindOf(s)
	if err != nil || f.fields == nil {
		return kind, err
	}
	custom, err := f.customFields()
	if err != nil {
		return nil, err
	}
	return kind.WithFields(custom...)
}

// choice is what the flags ask for, before a snapshot or a base has its say.
func (f *contractFlags) choice(cmd *cobra.Command) contract.Choice {
	return contract.Choice{
		Spec: f.spec, Named: cmd.Flags().Changed("spec"), Kind: f.kind,
		Notify: func(sentence string) { cmd.PrintErrln("envgen:", terminal.Line(sentence)) },
	}
}

func (f *contractFlags) customFields() ([]envelope.CustomField, error) {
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
	return custom, nil
}
