package source

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
)

// Unsent is work that only a copy has.
type Unsent struct {
	What  string `json:"what"` // an entry's ID, or a file
	Title string `json:"title"`
}

// Unsent lists the copy's entries and files that its source lacks, and that
// this clone has not offered either.
func (r *Remote) Unsent(ctx context.Context, c *Copy) ([]Unsent, error) {
	record, err := r.recordOf(ctx, c)
	if err != nil {
		return nil, err
	}
	base, err := r.baseOf(ctx, record)
	if err != nil {
		return nil, err
	}
	local, untracked, err := c.withLocal(ctx, base, nil)
	if err != nil {
		return nil, err
	}
	offered := files{}
	for name, data := range c.readSent().Files {
		offered[name] = file{data, local[name].mode}
	}
	known := []files{base.files, offered}
	if _, _, tip, err := r.sendingTo(ctx, c); err == nil { // a teammate may have sent it
		known = append(known, tip.files)
	}
	unsent, u := []Unsent{}, local.unit()
	upkeep := []string{unit.StateFile, unit.AttributesFile}
	for _, log := range u.Logs() {
		if len(log.Entries) == 0 {
			continue
		}
		upkeep = append(upkeep, log.File)
		unsent = append(unsent, unsentInLog(log, known)...)
	}
	for _, name := range namesIn(local) {
		if !slices.Contains(upkeep, name) && !slices.ContainsFunc(known, func(v files) bool { return v[name].equal(local[name]) }) {
			unsent = append(unsent, Unsent{name, "edited here"})
		}
	}
	for _, name := range untracked {
		unsent = append(unsent, Unsent{name, "added here"})
	}
	return unsent, nil
}

// unsentInLog lists the entries that none of the known versions has, and the
// log itself if someone wrote between them.
func unsentInLog(log *unit.Log, known []files) (unsent []Unsent) {
	texts, lines := map[string]bool{}, map[string]bool{"": true}
	for _, v := range known {
		maps.Copy(lines, lineSet(string(v[log.File].data)))
		for _, e := range entry.Parse(v[log.File].data, log.Kind).Entries {
			texts[strings.TrimSpace(e.Text)] = true
		}
	}
	var prose strings.Builder
	if len(lines) > 1 { // in a log that is new, the head is ours
		prose.WriteString(log.Head)
	}
	for _, e := range log.Entries {
		if prose.WriteString(e.After); !texts[strings.TrimSpace(e.Text)] {
			unsent = append(unsent, Unsent{string(e.ID), e.Title})
		}
	}
	for line := range lineSet(prose.String()) {
		if !lines[line] {
			return append(unsent, Unsent{log.File, "edited here, outside its entries"})
		}
	}
	return unsent
}
