package markdown

import (
	"slices"
	"strings"
	"testing"
)

func TestZones(t *testing.T) {
	text := "a\n````md\n```\n# x\n````\n<!-- one -->\n<!--\n# y\n-->\n```inline``` code\n"
	var got []Zone
	for line := range Lines(text) {
		got = append(got, line.Zone)
	}
	if want := []Zone{Live, Fenced, Fenced, Fenced, Fenced, Commented, Commented, Commented, Commented, Live}; !slices.Equal(got, want) {
		t.Errorf("zones %v, want %v", got, want)
	}
}

func TestInspect(t *testing.T) {
	for text, want := range map[string]string{
		"a\n<<<<<<< ours\nb\n=======\nc\n>>>>>>> theirs\n": "conflict markers", "a\n```\nb\n": "fence is never closed",
		"a\n<!-- b\n": "comment is never closed", "\xff\xfea\x00": "UTF-16",
	} {
		if got := Inspect(text); len(got) != 1 || !strings.Contains(got[0].Message, want) {
			t.Errorf("Inspect(%q) = %v, want %q", text, got, want)
		}
	}
	if got := Inspect("Title\n=======\n```\n<<<<<<< an example\n```\n"); len(got) > 0 {
		t.Errorf("a sound file has damage: %v", got)
	}
}

func TestFrontMatterAsAgentsReadIt(t *testing.T) {
	for _, description := range []string{"Use when: it's due", `"Use when: it's due"`, "'Use when: it''s due'", ">-\r\n  Use when:\r\n  it's due"} {
		front := ReadFrontMatter(BOM + "---\r\nname: x\r\ndescription: " + description + "\r\n---\r\nbody")
		if got, _ := front.Get("description"); got.Value != "Use when: it's due" || got.Line != 3 {
			t.Errorf("%q reads as %+v", description, got)
		}
	}
}

func TestLocalLinks(t *testing.T) {
	got := LocalLinks("[a](one.md#top) `[b](code.md)` [c](https://example.com) [d](<my file.md>) [e](caf%C3%A9.md \"t\") [f](#here)")
	if want := []string{"one.md", "my file.md", "café.md"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("---\nname: a\ndescription: >\n b\n---\n# T\n\n## S\n- [x](y.md) <!-- z -->\n```\n")
	f.Fuzz(func(t *testing.T, text string) {
		var whole strings.Builder
		for line := range Lines(text) {
			whole.WriteString(text[line.Start:line.End])
			LocalLinks(StripComments(line.Text))
		}
		if whole.String() != text {
			t.Fatal("the lines do not add up to the text")
		}
		for _, section := range Sections(text) {
			if !strings.Contains(AppendItem(text, section, "item"), "item") {
				t.Fatal("the item was not added")
			}
		}
	})
}

func TestALongValueIsNotCopiedForEachLine(t *testing.T) {
	const lines = 10_000
	text := "---\ndescription: >\n" + strings.Repeat("  word\n", lines) + "---\n"
	var front FrontMatter
	if allocations := testing.AllocsPerRun(1, func() { front = ReadFrontMatter(text) }); allocations > 100 {
		t.Errorf("%v allocations", allocations)
	}
	if key, _ := front.Get("description"); strings.Count(key.Value, "word") != lines {
		t.Errorf("the value has %d bytes", len(key.Value))
	}
}
