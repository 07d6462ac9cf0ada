package deps

import (
	"fmt"
	"time"

	"github.com/git-evergreen/git-evergreen/protocol/practice/deps/rules"
)

// RuleAge says how many rules there are, and how old.
type RuleAge struct {
	Count int `json:"count"`
	// ObservedAt is when the built-in rules were read from their sources.
	ObservedAt rules.Date `json:"observedAt"`
	AgeDays    int        `json:"ageDays"`
	// Files lists the repository's own and imported rules.
	Files []RuleFile `json:"files"`
}

// RuleFile is one of a repository's rule files, dated by its oldest rule.
type RuleFile struct {
	Path       string     `json:"path"`
	Count      int        `json:"count"`
	ObservedAt rules.Date `json:"observedAt,omitempty"`
}

func ageOf(set *rules.Set, now time.Time) RuleAge {
	day := set.Origins[0].ObservedAt
	age := RuleAge{Count: set.Len(), ObservedAt: day, AgeDays: max(0, -day.DaysFrom(now)), Files: []RuleFile{}}
	for _, o := range set.Origins[1:] {
		age.Files = append(age.Files, RuleFile{o.Name, o.Count, o.ObservedAt})
	}
	return age
}

func (a RuleAge) String() string {
	text := fmt.Sprintf("%d rules; the built-in ones are of %s (age in days: %d)", a.Count, a.ObservedAt, a.AgeDays)
	for _, f := range a.Files {
		if f.ObservedAt != "" {
			text += fmt.Sprintf(", %s of %s", f.Path, f.ObservedAt)
		}
	}
	return text
}

func ruleProblems(set *rules.Set) []string {
	out := []string{}
	for _, err := range set.Problems {
		out = append(out, err.Error())
	}
	return out
}
