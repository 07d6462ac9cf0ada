package digest

import (
	"fmt"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/phrase"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
)

// Summary says in one line what changed, such as "deploy: 2 new lessons, 1 vote; release: SKILL.md changed".
func (d *Digest) Summary() string {
	const most = 4
	var parts []string
	for _, u := range d.Units[:min(most, len(d.Units))] {
		parts = append(parts, u.Name+": "+u.Summary())
	}
	if more := len(d.Units) - most; more > 0 {
		parts = append(parts, phrase.Count(more, "more unit"))
	}
	if len(parts) == 0 {
		return "no change to any unit"
	}
	return strings.Join(parts, "; ")
}

// Summary says in a few words what changed in the unit.
func (u *Unit) Summary() string {
	switch u.Change {
	case Added:
		return "new unit"
	case Removed:
		return "removed"
	}
	added, others, votes := map[entry.Kind]int{}, map[Verb]int{}, 0
	for _, e := range u.Entries {
		if e.over {
			others[Retired]++
			continue
		}
		if e.Change == Added {
			added[e.Kind]++
			continue
		}
		others[e.Change]++
		votes += max(e.Helpful, 0) + max(e.Harmful, 0)
	}
	var parts []string
	say := func(n int, noun, after string) {
		if n > 0 {
			parts = append(parts, phrase.Count(n, noun)+after)
		}
	}
	say(added[entry.Learning], "new lesson", "")
	say(added[entry.Finding], "new finding", "")
	say(added[entry.Change], "logged change", "")
	say(added[entry.Test], "test run", "")
	say(votes, "vote", "")
	for _, verb := range []Verb{Changed, Promoted, Retired, Archived, Removed} {
		say(others[verb], "entry", " "+string(verb))
	}
	if len(u.Schedule) > 0 {
		parts = append(parts, "schedule moved")
	}
	if len(u.Files) == 1 {
		parts = append(parts, phrase.Clip(u.Files[0].Path, 60)+" "+string(u.Files[0].Change))
	} else {
		say(len(u.Files), "file", " changed")
	}
	return strings.Join(parts, ", ")
}

func (c *Coverage) String() string {
	if !c.Tested {
		return "no test run covers this version"
	}
	return strings.TrimSpace(fmt.Sprintf("this version passed %d of %d tests %s", c.Passed, c.Passed+c.Failed, visible.Exact(c.Date)))
}

// what is the words that follow an entry's ID.
func (e Entry) what() string {
	var parts []string
	if e.Change != Voted {
		parts = append(parts, string(e.Change))
	}
	if e.Helpful != 0 && e.Change != Added {
		parts = append(parts, fmt.Sprintf("helpful %+d", e.Helpful))
	}
	if e.Harmful != 0 && e.Change != Added {
		parts = append(parts, fmt.Sprintf("harmful %+d", e.Harmful))
	}
	return strings.Join(parts, ", ")
}

func (e Entry) label() string {
	if e.ID == "" {
		return string(e.Kind)
	}
	return string(e.ID)
}
