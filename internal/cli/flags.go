package cli

import (
	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
)

// optionFlag collects an option's values.
type optionFlag[S any] struct {
	config.Option[S]
	given *config.Choices[S]
}

func (f optionFlag[S]) Set(text string) error { return f.given.Add(f.Option, text) }
func (f optionFlag[S]) String() string        { return f.Default }
func (f optionFlag[S]) Type() string          { return f.Arg }

// addSettings gives a command a flag for each setting that has at least the scope.
func addSettings(command *cobra.Command, scope config.Scope) *config.Given {
	var settings []config.Setting
	for _, s := range config.Settings {
		if scope != config.OneRun { // the stored value is the default
			s.Default = ""
		}
		if s.Scope >= scope {
			settings = append(settings, s)
		}
	}
	return addOptions(command, settings)
}

// addOptions gives a command a flag for each option.
func addOptions[S any](command *cobra.Command, options []config.Option[S]) *config.Choices[S] {
	given := &config.Choices[S]{}
	command.Flags().SortFlags = false
	for _, o := range options {
		if flag := command.Flags().VarPF(optionFlag[S]{o, given}, o.Name, "", o.Help); o.Arg == "" {
			flag.NoOptDefVal = "true"
			flag.Value = switchFlag[S]{optionFlag[S]{o, given}}
			flag.DefValue = "false"
		}
		if words := o.Words(); words != nil {
			cobra.CheckErr(command.RegisterFlagCompletionFunc(o.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
		}
	}
	return given
}

// switchFlag needs no value.
type switchFlag[S any] struct{ optionFlag[S] }

func (switchFlag[S]) Type() string     { return "bool" }
func (switchFlag[S]) IsBoolFlag() bool { return true }
