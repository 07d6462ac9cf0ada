package lint

import (
	"strings"
	"testing"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
)

type nothingAround struct{}

func (nothingAround) Exists(string) bool                    { return false }
func (nothingAround) Lacks(string, entry.ID) bool           { return true }
func (nothingAround) Find(string, entry.ID) *entry.Entry    { return nil }
func (nothingAround) WithVotes(e *entry.Entry) *entry.Entry { return e }

// FuzzUnit covers the readers of links, citations and front matter.
func FuzzUnit(f *testing.F) {
	f.Add("---\nname: a\ndescription: >\n  b: c\n---\n[x](<y z.md#top>) other:L-001\n", "### L-001 · 2026-01-01 · T\n- Rule: see R-20260101-1\n")
	f.Add("\ufeff---\r\n[a]: %zz\r\n<<<<<<< ours\n", "### L-1\n<!--")
	f.Fuzz(func(t *testing.T, main, log string) {
		files := unit.Memory{unit.StateFile: []byte(`{"name":"a","kind":"skill","main":"SKILL.md"}`), "SKILL.md": []byte(main), "LEARNINGS.md": []byte(log)}
		u, err := unit.Open(files, "a")
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range Unit(u, nothingAround{}) {
			text := string(files[strings.TrimPrefix(found.File, "a/")])
			if found.Line < 0 || found.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") {
				t.Errorf("no such line: %v", found)
			}
		}
	})
}
