package cli

import (
	"github.com/spf13/cobra"

	"github.com/rowdock/rowdock/internal/config"
)

// settingFlag collects a setting's values.
type settingFlag struct {
	config.Setting
	given *config.Given
}

func (f settingFlag) Set(text string) error { return f.given.Add(f.Setting, text) }
func (f settingFlag) String() string        { return f.Default }
func (f settingFlag) Type() string          { return f.Arg }

// addSettings gives a command a flag for each setting that has at least the scope.
func addSettings(command *cobra.Command, scope config.Scope) *config.Given {
	given := &config.Given{}
	command.Flags().SortFlags = false
	for _, s := range config.Settings {
		if s.Scope < scope {
			continue
		}
		if scope != config.OneRun { // the stored value is the default
			s.Default = ""
		}
		if flag := command.Flags().VarPF(settingFlag{s, given}, s.Name, "", s.Help); s.Arg == "" {
			flag.NoOptDefVal = "true"
			flag.Value = switchFlag{settingFlag{s, given}}
			flag.DefValue = "false"
		}
	}
	return given
}

// switchFlag needs no value.
type switchFlag struct{ settingFlag }

func (switchFlag) Type() string     { return "bool" }
func (switchFlag) IsBoolFlag() bool { return true }
