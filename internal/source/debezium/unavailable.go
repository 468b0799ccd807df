package debezium

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// placeholder stands for a large value that an update left alone, and that is therefore not in the log.
const placeholder = "__debezium_unavailable_value"

// placeholders are its spellings: as text, as bytes, in lists of text and of numbers, and as a map.
var placeholders = []string{
	`"` + placeholder + `"`,
	`"` + base64.StdEncoding.EncodeToString([]byte(placeholder)) + `"`,
	`"` + hex.EncodeToString([]byte(placeholder)) + `"`,
	`["` + placeholder + `"]`,
	`["` + base64.StdEncoding.EncodeToString([]byte(placeholder)) + `"]`,
	strings.ReplaceAll(fmt.Sprintf("%d", []byte(placeholder)), " ", ","),
	`{"` + placeholder + `":"` + placeholder + `"}`,
	`"{\"` + placeholder + `\":\"` + placeholder + `\"}"`,
}

func unavailable(v jsontext.Value) bool {
	if kind := v.Kind(); kind == '[' || kind == '{' {
		v = v.Clone()
		_ = v.Compact() // it has just been parsed
	}
	return slices.ContainsFunc(placeholders, func(p string) bool { return p == string(v) })
}
