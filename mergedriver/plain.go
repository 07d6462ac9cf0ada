package mergedriver

import (
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
)

// Most entries are as the program wrote them: a heading, fields, and perhaps a
// line of vote tokens. While the three versions have the same fields there is
// nothing to match or to order, and no version need be rewritten. The result
// is that of the general way, in a fraction of the time.

// plainEntry is an entry that has nothing but those parts.
type plainEntry struct {
	*entry.Entry
	fields []entry.Field
	tokens []string // sorted
}

const (
	statusLabel            = "- Status: "
	tokensOpen, tokensShut = "<!-- " + entry.VotesKey + ": ", " -->\n"
)

// mergePlainEntry reports false for versions that need the general way.
func mergePlainEntry(entries trio[*entry.Entry]) (outcome, bool) {
	if entries[base] == nil {
		return outcome{}, false
	}
	plain := trio[plainEntry]{
		{Entry: entries[base], fields: entries[base].Fields()},
		{Entry: entries[ours], fields: entries[ours].Fields()},
		{Entry: entries[theirs], fields: entries[theirs].Fields()},
	}
	for version := range plain {
		var ok bool
		if plain[version].tokens, ok = plain[version].check(&plain[base]); !ok {
			return outcome{}, false
		}
	}
	statusLine, tokensLine, ok := mergePlainVotes(&plain)
	if !ok {
		return outcome{}, false
	}
	parts := make([]outcome, 0, 12)
	parts = append(parts, mergePlainPart(entries, title, "", func(version int) (start, valueStart, end int) {
		return 0, 0, plain[version].fields[0].Start
	}))
	for i, f := range plain[base].fields {
		if f.Name == "status" {
			parts = append(parts, settled(statusLine))
			continue
		}
		parts = append(parts, mergePlainPart(entries, field, f.Name, func(version int) (start, valueStart, end int) {
			f := &plain[version].fields[i]
			return f.Start, f.ValueStart, f.End
		}))
	}
	return join(append(parts, settled(tokensLine))...), true
}

// check returns the entry's tokens, and whether it is plain and has the ID and fields of was.
func (p *plainEntry) check(was *plainEntry) (tokens []string, ok bool) {
	if p.Level == 0 || p.ID != was.ID || len(p.fields) == 0 || len(p.fields) != len(was.fields) {
		return nil, false
	}
	done := strings.IndexByte(p.Text, '\n') + 1
	for i, f := range p.fields {
		if f.Start != done || f.Name != was.fields[i].Name {
			return nil, false
		}
		done = f.End
	}
	if done == len(p.Text) {
		return nil, true
	}
	words, opened := strings.CutPrefix(p.Text[done:], tokensOpen)
	words, shut := strings.CutSuffix(words, tokensShut)
	tokens = strings.Split(words, " ")
	for i, token := range tokens {
		if len(token) < 2 || strings.ContainsFunc(token[1:], isNotTokenRune) || (token[0] != '+' && token[0] != '-') || (i > 0 && token <= tokens[i-1]) {
			return nil, false
		}
	}
	return tokens, opened && shut
}

func isNotTokenRune(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }

// mergePlainVotes returns the merged lines of status and tokens. It reports false
// unless each version has one Status line, in the standard form and the same state.
func mergePlainVotes(plain *trio[plainEntry]) (statusLine, tokensLine string, ok bool) {
	isStatus := func(f entry.Field) bool { return f.Name == "status" }
	at := slices.IndexFunc(plain[base].fields, isStatus)
	if at < 0 {
		return "", "", plain[base].tokens == nil && plain[ours].tokens == nil && plain[theirs].tokens == nil
	}
	if slices.ContainsFunc(plain[base].fields[at+1:], isStatus) {
		return "", "", false
	}
	var votes trio[votes]
	var lines trio[string]
	for version := range plain {
		p := &plain[version]
		lines[version] = p.Text[p.fields[at].Start:p.fields[at].End]
		status := votes[max(version-1, base)].Status
		if version == base || lines[version] != lines[version-1] {
			if status = p.Status(); lines[version] != statusLabel+status.String()+"\n" {
				return "", "", false
			}
		}
		votes[version].Status, votes[version].tokens = status, p.tokens
		if status.State != votes[base].State || status.Detail != votes[base].Detail {
			return "", "", false
		}
	}
	merged := countVotes(votes)
	merged.State, merged.Detail = votes[base].State, votes[base].Detail
	if len(merged.tokens) > 0 {
		tokensLine = tokensOpen + strings.Join(merged.tokens, " ") + tokensShut
	}
	return statusLabel + merged.String() + "\n", tokensLine, true
}

// mergePlainPart merges the title or a field, given its offsets in each version.
func mergePlainPart(entries trio[*entry.Entry], kind blockKind, name string, locate func(version int) (start, valueStart, end int)) outcome {
	var text trio[string]
	var label trio[int]
	for version, e := range entries {
		start, valueStart, end := locate(version)
		text[version], label[version] = e.Text[start:end], valueStart-start
	}
	if side, agreed := winner(text); agreed {
		return settled(text[side])
	}
	var blocks trio[*block]
	for version, e := range entries {
		b := entryPart(e, kind, name, label[version])
		b.text, blocks[version] = text[version], &b
	}
	return mergeBlock(blocks)
}
