package digest

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-evergreen/git-evergreen/gitops"
	"github.com/git-evergreen/git-evergreen/protocol/jsondoc"
	"github.com/git-evergreen/git-evergreen/protocol/markdown"
	"github.com/git-evergreen/git-evergreen/protocol/phrase"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
)

// codeIn lists the reasons for which a changed file is code. Whatever is not known to be inert
// counts: a false alarm costs a flag, and a miss runs a stranger's program.
func codeIn(u *Layout, p pair) []string {
	base := strings.ToLower(path.Base(p.name))
	switch {
	case p.New == gitops.ModeExecutable:
		return []string{"an executable file"}
	case bytes.HasPrefix(p.new, []byte("#!")):
		return []string{"a script"}
	case base == ".gitattributes":
		return nil
	case base == stateFile:
		return gained("sets ", statePowers(p.old), statePowers(p.new))
	case base == ".evergreen-source.json":
		return gained("takes updates from ", sourcePowers(p.old), sourcePowers(p.new))
	case base == "evals.json":
		return gained("a test has ", suitePowers(p.old), suitePowers(p.new))
	case isMarkdown(base):
		old, now := string(p.old), string(p.new)
		reasons := gained("the agent's client runs ", inlineCommands(old), inlineCommands(now))
		if base == "setup.md" || strings.EqualFold(p.name, u.unit.SetupFile()) || base == "recipes.md" {
			reasons = append(reasons, gained("a check or recipe: ", setupCommands(old), setupCommands(now))...)
		}
		if had, has := frontPowers(old), frontPowers(now); p.New != "" && !slices.Equal(had, has) {
			// Dropping a line, such as a list of forbidden tools, grants power too.
			lines := append(gained("front matter: ", had, has), gained("front matter drops: ", has, had)...)
			if len(lines) == 0 {
				lines = []string{"front matter is reordered"}
			}
			reasons = append(lines, reasons...)
		}
		return reasons
	case isInert(p.name):
		return nil
	}
	return []string{"a script, or a file that programs act on"}
}

func isInert(name string) bool {
	name = strings.ToLower(name)
	switch base := path.Base(name); path.Ext(base) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".csv", ".tsv", ".rst":
		return true
	case ".txt":
		// Build tools act on some, and a pack made for mail stores run.sh as run.sh.txt.
		return strings.Count(base, ".") == 1 && base != "cmakelists.txt" &&
			!strings.Contains(name, "requirements") && !strings.Contains(name, "constraints")
	default:
		return base == "license" || base == "notice" || base == ".gitkeep"
	}
}

// gained describes the items of has that had lacks.
func gained(what string, had, has []string) []string {
	known := make(map[string]bool, len(had))
	for _, item := range had {
		known[item] = true
	}
	var reasons []string
	for _, item := range has {
		if !known[item] {
			known[item] = true
			reasons = append(reasons, what+phrase.Clip(visible.Exact(strings.TrimSpace(item)), 160))
		}
	}
	return reasons
}

// frontPowers returns the lines of the front matter that do more than describe. Unlike
// markdown.ReadFrontMatter it takes whatever any client might for front matter, and works on lines,
// not on parsed keys, because each client parses YAML in its own way.
func frontPowers(text string) []string {
	text = strings.TrimLeft(strings.TrimPrefix(text, markdown.BOM), " \t\r\n")
	if !strings.HasPrefix(text, "---") {
		return nil
	}
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }) {
		if len(lines) > 0 && strings.TrimRight(line, " \t") == "---" {
			break
		}
		lines = append(lines, line)
	}
	var powers []string
	if strings.TrimSpace(lines[0]) != "---" {
		powers = append(powers, lines[0]) // "---js" makes some parsers run the block
	}
	inert := false
	for _, line := range lines[1:] {
		key, value, _ := strings.Cut(line, ":")
		if line[0] == '#' || strings.TrimSpace(line) == "" {
			continue
		}
		if line[0] != ' ' && line[0] != '\t' && !strings.HasPrefix(line, "- ") {
			inert = describes(key)
		}
		key = strings.ToLower(strings.Trim(key, " \t\"'-"))
		if strings.HasPrefix(strings.TrimSpace(value), "&") {
			inert = false // an anchor: another key may use its value
		}
		if !inert || key == "hooks" || key == "allowed-tools" || strings.HasPrefix(key, "github-") {
			powers = append(powers, line)
		}
	}
	return powers
}

func describes(key string) bool {
	switch key {
	case "name", "description", "when_to_use", "argument-hint", "license", "compatibility", "metadata",
		"version", "title", "author", "date", "tags":
		return true
	}
	return false
}

var inlineCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)```!.*?(?:```|$)|(?:^|[^`\\pL\\pN])(!`[^`]+`)")
})

// inlineCommands finds !`command` and ```! blocks, which Claude Code runs when it loads a skill.
func inlineCommands(text string) []string {
	if !strings.Contains(text, "!`") && !strings.Contains(text, "`!") {
		return nil
	}
	var found []string
	for _, m := range inlineCommand().FindAllStringSubmatch(unixLines(text), -1) {
		found = append(found, cmp.Or(m[1], m[0]))
	}
	return found
}

var verifiedTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[,;] )?\b(?:unverified|verified \d{4}-\d\d-\d\d on [\w+./-]+)`)
})

// setupCommands returns the lines of a SETUP.md that a check or an agent may run: the rows of
// its tables, less the two that only keep a history, and every line that has a command in it.
func setupCommands(text string) []string {
	var found []string
	history := false
	for line := range markdown.Lines(text) {
		level, title := markdown.Heading(line.Text)
		trimmed := strings.TrimSpace(line.Text)
		switch {
		case level > 0 && line.Zone == markdown.Live:
			history = level == 2 && (strings.EqualFold(title, "Attempts") || strings.EqualFold(title, "Environments met"))
		case history && strings.HasPrefix(trimmed, "|"), strings.Trim(trimmed, "|-: ") == "":
		case line.Zone != markdown.Live || strings.Contains(trimmed, "|") || strings.Contains(trimmed, "`") && markdown.BulletWidth(line.Text) > 0:
			// Stamping a recipe as verified changes nothing that runs.
			tags := strings.LastIndexByte(trimmed, '`') + 1
			stamped := strings.TrimSuffix(verifiedTag().ReplaceAllString(trimmed[tags:], ""), " ()")
			if line.Zone != markdown.Live {
				stamped += " " // so that taking it out of a comment counts as new
			}
			found = append(found, trimmed[:tags]+stamped)
		}
	}
	return found
}

// statePowers returns the values of a state file that say where the unit comes from, or that
// make a file with an unusual name one whose commands run.
func statePowers(state []byte) []string {
	powers := members(state, keyTree{"source": nil, "files": {"setup": nil, "evals": nil}})
	return slices.DeleteFunc(powers, func(p string) bool { return p == `setup: "SETUP.md"` || p == `evals: "evals/evals.json"` })
}

// sourcePowers returns the values of an added skill's record that choose what its next update brings.
func sourcePowers(record []byte) []string {
	return members(record, keyTree{"url": nil, "path": nil, "ref": nil})
}

// suitePowers returns the commands and tool grants anywhere in a suite, even in a case that is
// malformed today.
func suitePowers(suite []byte) []string {
	anywhere := keyTree{"run": nil, "command": nil, "check": nil, "tools": nil, "allowed_tools": nil}
	anywhere[otherKeys] = anywhere
	return members(suite, anywhere)
}

// keyTree names the wanted members of a JSON object, with nil, and those to look into, with what is wanted there.
type keyTree map[string]keyTree

// otherKeys stands for each key that a keyTree does not name. No key in lower case spells it.
const otherKeys = "OTHERS"

// members returns `key: value` for each wanted member of a JSON document that is not null, repeated keys too.
// Keys are matched in lower case, as Go's decoder would match them.
func members(data []byte, wanted keyTree) []string {
	if len(data) == 0 {
		return nil
	}
	doc, err := jsondoc.Parse(data)
	if err != nil {
		return []string{"content that cannot be read (" + err.Error() + ")"}
	}
	var found []string
	var walk func(v jsondoc.Value, wanted keyTree)
	walk = func(v jsondoc.Value, wanted keyTree) {
		for _, item := range v.Items() {
			if item.Key == "" {
				walk(item.Value, wanted)
				continue
			}
			key := strings.ToLower(strings.ToUpper(item.Key.Text()))
			inner, named := wanted[key]
			if !named {
				inner = wanted[otherKeys]
			}
			if inner != nil {
				walk(item.Value, inner)
			} else if named {
				if value := item.Value.Canonical(); value != "null" && value != `""` {
					found = append(found, key+": "+value)
				}
			}
		}
	}
	walk(doc.Find(), wanted)
	return found
}
