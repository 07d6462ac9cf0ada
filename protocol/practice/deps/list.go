package deps

import (
	"cmp"

	"github.com/git-evergreen/git-evergreen/protocol/practice/deps/manifests"
	"github.com/git-evergreen/git-evergreen/protocol/practice/deps/rules"
)

// List is the short form of a report.
type List struct {
	SchemaVersion  string        `json:"schemaVersion"`
	RepositoryRoot string        `json:"repositoryRoot"`
	ScannedAt      string        `json:"scannedAt"`
	Count          int           `json:"count"`
	Deprecations   []Deprecation `json:"deprecations"`
	Diagnostics    []string      `json:"diagnostics"`
	Coverage       Coverage      `json:"coverage"`
	Rules          RuleAge       `json:"rules"`
}

// Deprecation is one line of a List.
type Deprecation struct {
	ID            string             `json:"id"`
	RuleID        string             `json:"ruleId"`
	Title         string             `json:"title"`
	Severity      rules.Severity     `json:"severity"`
	Location      manifests.Location `json:"location"`
	UsageCount    int                `json:"usageCount"`
	AffectedFiles int                `json:"affectedFiles"`
}

// List returns the findings without their details.
func (r *Report) List() *List {
	l := &List{"evergreen.deprecations.v1", r.Root, r.ScannedAt, len(r.Findings), []Deprecation{}, r.Diagnostics, r.Coverage, r.Rules}
	for _, f := range r.Findings {
		impact := cmp.Or(f.Impact, &Impact{})
		l.Deprecations = append(l.Deprecations, Deprecation{f.ID, f.RuleID, f.Title, f.Severity, f.Location, impact.UsageCount, impact.AffectedFiles})
	}
	return l
}
