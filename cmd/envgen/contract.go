package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/envgen/envgen/cmd/envgen/internal/contract"
	"github.com/envgen/envgen/internal/release/frozen"
	"github.com/envgen/envgen/internal/system/terminal"
	"github.com/envgen/envgen/runtime/envelope"
	"github.com/envgen/envgen/runtime/loop"
	"github.com/envgen/envgen/spec"
)

// contractFlags are the flags that choose a spec and one of its kinds.
type contractFlags struct {
	spec, kind      string
	fields, choices []string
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

// addFields adds --field and --choices.
func (f *contractFlags) addFields(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.fields, "field", nil,
		"add a custom field as `name:type` (string, number, boolean or string[]); name? is optional, and \" -- text\" describes it")
	cmd.Flags().StringArrayVar(&f.choices, "choices", nil,
		"limit a string to some values, as `path=a,b`; put a value with a comma in double quotes")
}

func (f *contractFlags) load() (*spec.Spec, error) { return spec.Load(f.spec) }

// loadKind returns the chosen kind with its custom fields and choices.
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
	if err != nil {
		return nil, err
	}
	return f.extend(kind)
}

// extend applies --field and --choices.
func (f *contractFlags) extend(kind *envelope.AnyKind) (*envelope.AnyKind, error) {
	custom, fieldsErr := f.customFields()
	choices, choicesErr := f.listedChoices()
	err := errors.Join(fieldsErr, choicesErr)
	if err == nil && custom != nil {
		kind, err = kind.WithFields(custom...)
	}
	for _, path := range slices.Sorted(maps.Keys(choices)) {
		if err == nil {
			kind, err = kind.WithChoices(path, choices[path]...)
		}
	}
	return kind, err
}

// setExtensions puts --field and --choices among the terms of a phase.
func (f *contractFlags) setExtensions(phase *loop.Phase) (err error) {
	if phase.Fields, err = f.customFields(); err != nil {
		return err
	}
	phase.Choices, err = f.listedChoices()
	return err
}

func (f *contractFlags) listedChoices() (map[string][]string, error) {
	choices := map[string][]string{}
	for _, flag := range f.choices {
		path, list, _ := strings.Cut(flag, "=")
		path = strings.TrimSpace(path)
		reader := csv.NewReader(strings.NewReader(strings.TrimSpace(list)))
		reader.TrimLeadingSpace = true
		lines, err := reader.ReadAll()
		if err != nil || len(lines) != 1 {
			return nil, fmt.Errorf("--choices %q is not a path and its values, as in team=billing,search", flag)
		}
		if choices[path] != nil {
			return nil, fmt.Errorf("--choices names %s twice", path)
		}
		for _, value := range lines[0] {
			choices[path] = append(choices[path], strings.TrimSpace(value))
		}
	}
	return choices, nil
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
