package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

// say writes a line for people.
func (a *app) say(format string, args ...any) { writeLine(a.messages, format, args...) }

// print writes a line of a command's result.
func (a *app) print(format string, args ...any) { writeLine(a.out, format, args...) }

var passwords = regexp.MustCompile(`(?i)(\w://[^\s:/@]*:)\S*(@)|(\bpassword=)[^\s&]+`)

func hidePasswords(text string) string { return passwords.ReplaceAllString(text, "$1$3***$2") }

// writeLine hides the password of a URL that was given in the wrong place, and
// keeps users' text from steering the terminal.
func writeLine(w io.Writer, format string, args ...any) {
	line := strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return unicode.ReplacementChar
		}
		return c
	}, fmt.Sprintf(format, args...))
	_, _ = fmt.Fprintln(w, hidePasswords(line)) // there is nowhere to report a failure
}

// counted spells a number of things.
func counted(n int64, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return humanize.Comma(n) + " " + thing
}

func instant(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }

var plainWord = regexp.MustCompile(`^[\pL\pN_./:@=-]+$`)

// shellWord spells text so that a suggested command can be pasted.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// inColumns lines up the cells between tabs, once it is flushed.
func inColumns(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// onTerminal reports whether a person watches the messages.
func (a *app) onTerminal() bool {
	f, ok := a.messages.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
