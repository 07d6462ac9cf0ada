package visible

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestForms(t *testing.T) {
	for _, c := range []struct{ in, text, exact, line string }{
		{"plain words", "plain words", "plain words", "plain words"},
		{"a\n\tb", "a\n\tb", "a<U+000A>\tb", "a b"},
		{"\x1b[2Jx", "<U+001B>[2Jx", "<U+001B>[2Jx", "[2Jx"},
		{"a\u202eb", "a<U+202E>b", "a<U+202E>b", "a b"},
		{"a\u2028b", "a<U+2028>b", "a<U+2028>b", "a b"},
		{"ok\U000E0041", "ok<U+E0041>", "ok<U+E0041>", "ok"},
		{"می\u200cروم", "می\u200cروم", "می<U+200C>روم", "می\u200cروم"},
		{"a\xb7b", "a\xb7b", "a<0xB7>b", "a\xb7b"},
	} {
		if got, want := [3]string{Text(c.in), Exact(c.in), Line(c.in)}, [3]string{c.text, c.exact, c.line}; got != want {
			t.Errorf("%q gives %q, want %q", c.in, got, want)
		}
	}
}

func FuzzNothingHides(f *testing.F) {
	f.Add("a\x1b\u202e\xff\n b" + strings.Repeat("é", 100))
	f.Fuzz(func(t *testing.T, text string) {
		short := Excerpt(text, 10)
		if strings.ContainsFunc(Text(text), Hides) || utf8.RuneCountInString(short) > 10 {
			t.Errorf("%q gives %q and %q", text, Text(text), short)
		}
		for _, line := range []string{Exact(text), Line(text), short} {
			if strings.ContainsFunc(line, Hides) || strings.Contains(line, "\n") {
				t.Errorf("%q gives the line %q", text, line)
			}
		}
	})
}
