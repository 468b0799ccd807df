package mysql

import (
	"slices"
	"strings"
)

// tokens are a stretch of SHOW CREATE TABLE's answer: words, commas, and as one
// token each, whatever stands in quotes, in parentheses or in a comment.
type tokens []string

func tokenize(sql string) (list tokens) {
	for sql = strings.TrimSpace(sql); sql != ""; {
		n := tokenLength(sql)
		list, sql = append(list, sql[:n]), strings.TrimSpace(sql[n:])
	}
	return list
}

func tokenLength(sql string) int {
	n := 1
	switch first := sql[0]; {
	case first == '`' || first == '\'' || first == '"':
		for ; n < len(sql) && (sql[n] != first || n+1 < len(sql) && sql[n+1] == first); n++ {
			if sql[n] == first || sql[n] == '\\' && first != '`' {
				n++
			}
		}
		n++
	case first == '(':
		for n < len(sql) && sql[n] != ')' {
			n += tokenLength(sql[n:])
		}
		n++
	case strings.HasPrefix(sql, "/*"):
		n = strings.Index(sql+"*/", "*/") + 2
	case !strings.ContainsRune(" \n,", rune(first)):
		n = 1 + strings.IndexAny(sql[1:]+" ", " \n,()`'\"")
	}
	return min(n, len(sql))
}

// items splits a list in parentheses at its commas.
func items(group string) (list []tokens) {
	if !strings.HasPrefix(group, "(") {
		return nil
	}
	rest := tokenize(group[1 : len(group)-1])
	for i := slices.Index(rest, ","); i >= 0; i = slices.Index(rest, ",") {
		list, rest = append(list, rest[:i]), rest[i+1:]
	}
	return append(list, rest)
}

func (t tokens) has(word string) bool { return slices.Contains(t, word) }

// at returns a token, or nothing past the end.
func (t tokens) at(i int) string {
	if i >= len(t) {
		return ""
	}
	return t[i]
}

// after returns the tokens that follow a word.
func (t tokens) after(word string) tokens {
	if i := slices.Index(t, word); i >= 0 {
		return t[i+1:]
	}
	return nil
}

// group returns the first token in parentheses.
func (t tokens) group() string {
	if i := slices.IndexFunc(t, func(token string) bool { return token[0] == '(' }); i >= 0 {
		return t[i]
	}
	return ""
}

// names returns the quoted names in SQL, at any depth.
func names(sql string) (list []string) {
	for _, token := range tokenize(sql) {
		switch token[0] {
		case '`':
			list = append(list, unquote(token))
		case '(':
			list = append(list, names(token[1:len(token)-1])...)
		}
	}
	return list
}

var unescape = strings.NewReplacer("''", "'", `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00", `\'`, "'")

// unquote reads a name or a text. Any other token is itself.
func unquote(token string) string {
	switch {
	case strings.HasPrefix(token, "`"):
		return strings.ReplaceAll(token[1:len(token)-1], "``", "`")
	case strings.HasPrefix(token, "'"):
		return unescape.Replace(token[1 : len(token)-1])
	}
	return token
}
