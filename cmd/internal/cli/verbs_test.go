package cli

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../../.."

func TestEveryVerbDescribesItself(t *testing.T) {
	seen := map[string]bool{}
	for _, v := range leaves(allVerbs()) {
		if seen[v.name] || v.summary == "" || v.example == "" || !slices.Contains(groups(), v.group) {
			t.Errorf("%q is listed twice, or lacks a summary, an example or a group", v.name)
		}
		seen[v.name] = true
		if err := checkCommandLine(v.example); err != nil {
			t.Errorf("the example of %s: %v", v.name, err)
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "commands.md"))
	if err != nil || strings.ReplaceAll(string(page), "\r\n", "\n") != markdownManual() {
		t.Errorf("docs/commands.md is behind the verbs; run 'make docs' (%v)", err)
	}
}

// Every "git evergreen ..." in the docs, the templates and the program's own
// messages must name a real verb and real flags.
func TestWrittenCommandLinesAreReal(t *testing.T) {
	inText := regexp.MustCompile("(?m)(?:^\\s*(?:\\$ |run: |- run: )?|`|&& |\\| )git evergreen ([a-z][^`\n]*)")
	inGo := regexp.MustCompile(`'git evergreen ([a-z][^'"\n]*)`)
	checked := 0
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			if d != nil && slices.Contains([]string{".git", ".tools", "testdata"}, d.Name()) {
				return fs.SkipDir
			}
			return err
		}
		pattern := inText
		switch ext := filepath.Ext(path); {
		case ext == ".go" && !strings.HasSuffix(path, "_test.go"):
			pattern = inGo
		case ext != ".md" && ext != ".yml", d.Name() == "commands.md":
			return nil
		}
		text, err := os.ReadFile(path)
		for _, match := range pattern.FindAllStringSubmatch(string(text), -1) {
			if checked++; checkCommandLine(match[1]) != nil {
				t.Errorf("%s: git evergreen %s\n%v", path, match[1], checkCommandLine(match[1]))
			}
		}
		return err
	})
	if err != nil || checked < 200 {
		t.Errorf("checked only %d command lines (%v)", checked, err)
	}
}

// checkCommandLine checks the verb and the flags' names. Prose leaves values
// and arguments out, or writes placeholders for them.
func checkCommandLine(line string) error {
	var words []string
	for _, word := range regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(line, -1) {
		if slices.Contains([]string{"|", "&&", "||", ";", "#", ">", "<", `\`}, word) {
			break
		}
		words = append(words, strings.Trim(word, "[]"))
	}
	v, rest, err := findVerb(allVerbs(), words)
	if err != nil || v.rawArgs {
		return err
	}
	for _, word := range rest {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") && name != "--" && name != "--help" && !strings.Contains(name, "%") {
			if _, _, err := v.split([]string{name + "=x"}); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestFlagsGoAnywhere(t *testing.T) {
	v := learnVerb()
	flags, positional, err := v.split([]string{"--force", "deploy", "--title", "--json", "--rule=a=b", "--", "--odd"})
	if err != nil || !slices.Equal(positional, []string{"deploy", "--odd"}) {
		t.Fatalf("positional %q, error %v", positional, err)
	}
	parsed, err := v.parse(context.Background(), flags)
	if err != nil || parsed.String("title") != "--json" || parsed.String("rule") != "a=b" || !parsed.Bool("force") || parsed.Bool("json") {
		t.Errorf("flags %q, error %v", flags, err)
	}
}

func TestScreenKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	s := &screen{to: &out, coloured: true}
	if _, err := s.Write([]byte(paint(red, "a\x1b[2Jb\u202ec") + "\n")); err != nil {
		t.Fatal(err)
	}
	if want := "\x1b[31ma<U+001B>[2Jb<U+202E>c\x1b[0m\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestTableFitsTheTerminal(t *testing.T) {
	var out strings.Builder
	c := &call{out: &screen{to: &out, width: 30}}
	c.table([]string{"ID", "TITLE", "N"}, [][]string{{paint(cyan, "L-001"), strings.Repeat("長い", 20), "3"}})
	for line := range strings.Lines(out.String()) {
		if n := columns(strings.TrimSuffix(line, "\n")); n > 30 {
			t.Errorf("%q takes %d columns", line, n)
		}
	}
	if !strings.Contains(out.String(), "…") || !strings.HasSuffix(out.String(), "3\n") {
		t.Errorf("the long cell should be cut, and the last kept:\n%s", out.String())
	}
}

func TestTableDropsSpareColumnsBeforeCutting(t *testing.T) {
	var out strings.Builder
	c := &call{out: &screen{to: &out, width: 24}}
	c.table([]string{"UNIT", "KIND", "TIER"}, [][]string{{"a-long-unit-name", "skill", "slow"}}, "KIND", "TIER")
	if want := "UNIT              TIER\na-long-unit-name  slow\n"; out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}

func TestTableKeepsItsFirstColumnAndNeverOverflows(t *testing.T) {
	var out strings.Builder
	c := &call{out: &screen{to: &out, width: 48}}
	c.table(nil, [][]string{{"T-20261223-7165", "2026-12-23", "a\u202e long title of a run", "reported", "by hand", "a note"}})
	if want := "T-20261223-7165  2026-12-23  a<U+202E> long tit…\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestCompletionOffersAFlagsChoices(t *testing.T) {
	for line, want := range map[string]string{
		"init x --tier":   "live fast moderate slow glacial code none",
		"log x --kind":    "learning finding change test",
		"install --agent": "claude codex copilot cursor gemini opencode",
		"contribute":      "yes no",
		"learn x --title": "",
	} {
		if got := strings.Join(candidates(nil, strings.Fields(line), ""), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestOutputErasesTheWaitingLine(t *testing.T) {
	var terminal strings.Builder
	c := &call{verb: pullVerb(), raw: &terminal, out: &screen{to: &terminal}, err: &screen{to: &terminal, terminal: true, width: 30}}
	done := c.showWaiting()
	c.say("Up to date.")
	done()
	if want := "working with the remote…\r" + strings.Repeat(" ", 29) + "\rUp to date.\n"; terminal.String() != want {
		t.Errorf("got %q", terminal.String())
	}
}

func TestProseHangsOnATerminalOnly(t *testing.T) {
	const text = "één twee drie vier vijf zes https://example.com/a/long/address"
	for width, want := range map[int]string{0: text, 28: "één twee drie vier\n        vijf zes\n        https://example.com/a/long/address"} {
		var out strings.Builder
		(&call{out: &screen{to: &out, width: width}}).hang("  rule: ", text)
		if out.String() != "  rule: "+want+"\n" {
			t.Errorf("at width %d:\n%s", width, out.String())
		}
	}
}
