package markup

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
)

// standardOutline spells out a document's elements, attributes and text as encoding/xml reads them.
func standardOutline(document string) (string, error) {
	var out strings.Builder
	depth := 0
	for d := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := d.Token()
		if err != nil {
			return out.String(), err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			fmt.Fprintf(&out, "<%s", token.Name.Local)
			for _, a := range token.Attr {
				fmt.Fprintf(&out, " %s=%q", a.Name.Local, a.Value)
			}
			out.WriteString(">")
		case xml.EndElement:
			if depth--; depth == 0 {
				return out.String() + "</>", nil
			}
			out.WriteString("</>")
		case xml.CharData:
			out.Write(token)
		}
	}
}

func outline(document string) (string, error) {
	var out []byte
	for s := NewScanner(iotest.OneByteReader(strings.NewReader(document)), len(document)); ; {
		var err error
		switch kind := s.Next(); kind {
		case Done:
			return string(out), s.Err()
		case Start:
			out = fmt.Appendf(out, "<%s", Local(s.Name))
			for name, text, rest := Attribute(s.Body); name != nil && err == nil; name, text, rest = Attribute(rest) {
				text, err = AppendText(nil, text, Text)
				out = fmt.Appendf(out, " %s=%q", Local(name), text)
			}
			out = append(out, '>')
		case End:
			if out = append(out, "</>"...); s.Depth() == 0 {
				return string(out), nil
			}
		default:
			out, err = AppendText(out, s.Body, kind)
		}
		if err != nil {
			return string(out), err
		}
	}
}

// notXML is what encoding/xml takes though XML forbids it: a declaration within an element, a colon
// at either end of a name, and a reference to half a character.
var notXML = regexp.MustCompile(`<![^-\[]|[<\s/"']:|:[\s=/>]|&#(x0*[dD]|0*5)`)

func FuzzAgainstTheStandardLibrary(f *testing.F) {
	f.Add("<a:b xmlns:a='u' c = \"&lt;'>\"/>x&#233;&#x41;\r\n<!-- <d> --><![CDATA[&]]><?e <f>?><g\n></g >")
	f.Fuzz(func(t *testing.T, content string) {
		document := "<r>" + content + "</r>"
		got, err := outline(document)
		if err == io.EOF {
			t.Fatal("the document ended within its root")
		}
		want, refusal := standardOutline(document)
		if refusal != nil || notXML.MatchString(content) || strings.Count(content, "<") > maxDepth {
			t.Skip()
		}
		if got != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}
