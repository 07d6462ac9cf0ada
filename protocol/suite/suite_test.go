package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *Suite {
	t.Helper()
	s, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryFormOfList(t *testing.T) {
	const list = `[{"id": "a", "kind": "decoy", "prompt": "p"}]`
	utf16 := []byte{0xff, 0xfe}
	for _, b := range []byte(list) {
		utf16 = append(utf16, b, 0)
	}
	for _, text := range []string{
		list, `{"evals": ` + list + `}`, `{"cases": ` + list + `, "evals": []}`, "\ufeff" + list, string(utf16),
		"// mine\r\n{\"evals\": " + list + ",} // end",
		`[{"id": "a", "query": "p", "should_trigger": false}]`,
		`[{"id": "a", "kind": "Trigger", "decoy": "true", "prompt": "p", "runs": "3"}]`,
	} {
		if s := mustParse(t, text); len(s.Cases) != 1 || s.Cases[0].Kind != Decoy || s.Cases[0].ID != "a" {
			t.Errorf("%q: %+v", text, s)
		}
	}
}

func TestSkillCreatorSuite(t *testing.T) {
	s := mustParse(t, `{"evals": [{"id": 1, "prompt": "Fill the form", "expected_output": "A filled form",
		"files": ["evals\\files\\a.pdf"], "expectations": ["Names every field", "Regex on the answer: done\\Z"]}], "skill_name": "pdf"}`)
	c := s.Cases[0]
	if c.ID != "1" || c.Kind != Outcome || c.Skill != "pdf" || c.Reference != "A filled form" || c.Files[0] != "evals/files/a.pdf" ||
		len(c.Criteria) != 1 || !c.Answer[0].Match("All DONE") {
		t.Errorf("%+v", c)
	}
}

func TestMalformedCaseIsNamedAndTheRestLoad(t *testing.T) {
	for keys, want := range map[string]string{
		`"prompt": " "`:                                                    `no "prompt"`,
		`"prompt": "p", "kind": "acton"`:                                   `"acton"`,
		`"prompt": "p", "runs": 2.5`:                                       `"runs"`,
		`"prompt": "p", "files": ["../../secret"]`:                         "leaves the unit",
		`"prompt": "p", "fixture_replace": {".git/config": "a"}`:           "git directory",
		`"prompt": "p", "evidence": {"type": "trace"}`:                     "any call at all",
		`"prompt": "p", "evidence": {"type": "files"}`:                     `"files"`,
		`"prompt": "p", "evidence": {}`:                                    `needs a "type"`,
		`"prompt": "p", "evidence": {"any": [{"type": "command"}]}`:        `needs "run"`,
		`"prompt": "p", "evidence": {"type": "trace", "input_match": "("}`: "not a regular expression",
		`"prompt": "p", "expect": "regex on the answer: a(?!b)"`:           "looks ahead",
	} {
		s := mustParse(t, "{\"evals\": [\n{\"id\": \"good\", \"prompt\": \"p\"},\n\n{\"id\": \"bad\", "+keys+"}]}")
		if len(s.Cases) != 1 || len(s.Malformed) != 1 {
			t.Fatalf("%s: %+v", keys, s)
		}
		if got := s.Malformed[0].Error(); !strings.HasPrefix(got, `evals/evals.json:4: case "bad"`) || !strings.Contains(got, want) {
			t.Errorf("%s: %s", keys, got)
		}
	}
	if s := mustParse(t, `[{"id": 1, "prompt": "p"}, {"id": "1", "prompt": "q"}, 7]`); len(s.Cases) != 1 || len(s.Malformed) != 2 {
		t.Errorf("a repeated id and a number: %+v", s)
	}
}

func TestUnreadableFile(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"evals\": [\n{\"id\" 1}]}":         ":3: invalid JSON",
		`{"tests": []}`:                         "no list of cases",
		`{"evals": {}}`:                         "must be a list",
		`{"evals": [1], "cases": [2]}`:          "two lists",
		"[" + strings.Repeat("1,", 2000) + "1]": "over 1000 cases are malformed",
		"":                                      "empty",
		strings.Repeat("[", 5000):               "200 deep",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v", text, err)
		}
	}
}

func TestCommandsAtAnyDepth(t *testing.T) {
	s := mustParse(t, `[{"prompt": "p", "evidence": {"type": "file", "path": "a", "check": "sh ok.sh exits 0",
		"and": {"type": "file", "path": "b", "check": "looks right"},
		"or": {"any": [{"type": "command", "command": "make check"}]}}}]`)
	var got []string
	for _, c := range s.Commands() {
		got = append(got, c.Run)
	}
	if !slices.Equal(got, []string{"sh ok.sh", "make check"}) {
		t.Errorf("%q", got)
	}
}

func TestBaselineCounts(t *testing.T) {
	for text, want := range map[string][2]int{
		`"2026-10-02: without the skill 0 of 3 passed"`: {0, 3},
		`"failed 1/3"`:                       {2, 3},
		`{"passed": 3, "runs": 3}`:           {3, 3},
		`"on 10/12 it found it on try four"`: {},
		`true`:                               {},
	} {
		b := mustParse(t, `[{"prompt": "p", "baseline": `+text+`}]`).Cases[0].Baseline
		if [2]int{b.Passed, b.Runs} != want {
			t.Errorf("%s: %+v", text, b)
		}
	}
}

func TestHashIgnoresBookkeeping(t *testing.T) {
	s := mustParse(t, `[{"prompt": "p", "kind": "action"}, {"kind":"action","runs":5,"prompt":"p"}, {"prompt": "q", "kind": "action"}]`)
	if s.Cases[0].Hash != s.Cases[1].Hash || s.Cases[0].Hash == s.Cases[2].Hash {
		t.Errorf("%+v", s.Cases)
	}
}

func TestLint(t *testing.T) {
	codes := func(data []byte) (out []string) {
		for _, f := range Lint(data) {
			out = append(out, f.Code)
		}
		return out
	}
	if got := codes(Scaffold(`a "b"`)); !slices.Equal(got, slices.Repeat([]string{"todo-prompt"}, 6)) {
		t.Errorf("scaffold: %q", got)
	}
	if got := codes([]byte(`[{"prompt": "a"}, {"prompt": "b"}, {"prompt": "c"}]`)); !slices.Equal(got, []string{"no-action", "no-decoy", "no-holdout"}) {
		t.Errorf("three outcomes: %q", got)
	}
}

func TestCorpus(t *testing.T) {
	shared := os.Getenv("EVERGREEN_SHARED")
	if shared == "" {
		t.Skip("EVERGREEN_SHARED is not set")
	}
	files, _ := filepath.Glob(filepath.Join(shared, "corpus", "*", Path))
	if len(files) == 0 {
		t.Fatal("no suites in the corpus")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if s := mustParse(t, string(data)); len(s.Malformed) > 0 || len(s.Cases) != strings.Count(string(data), `"prompt":`) {
			t.Errorf("%s: %d cases, %v", file, len(s.Cases), s.Malformed)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Scaffold("x"))
	f.Add([]byte(`[{"prompt": "p", "evidence": ["file a exists", {"type": "sequence", "steps": [{"tool": "a"}]}]}] /* c */`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, finding := range Lint(data) {
			if finding.Line < 1 || finding.Message == "" {
				t.Errorf("%+v", finding)
			}
		}
	})
}
