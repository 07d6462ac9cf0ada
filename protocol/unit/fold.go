package unit

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/markdown"
)

const foldedInto = "folded into "

// FoldedInto returns the learning that a retired one was folded into, or "".
func FoldedInto(e *entry.Entry) entry.ID {
	_, rest, _ := strings.Cut(e.Value("status"), foldedInto)
	if cited := entry.Citations(rest); len(cited) > 0 && cited[0].Start == 0 {
		return cited[0].ID
	}
	return ""
}

// fold gives a duplicate's votes, evidence and citations to the learning that stays.
func (u *Unit) fold(duplicate *entry.Entry, into entry.ID) error {
	log, kept, err := u.activeLearning(into)
	if err != nil {
		return err
	}
	status, tokens := kept.Status(), kept.Tokens()
	for _, token := range votesAsTokens(duplicate) {
		switch {
		case slices.Contains(tokens, token):
			continue
		case token.Helpful():
			status.Helpful++
		default:
			status.Harmful++
		}
		tokens = append(tokens, token)
	}
	status.LastConfirmed = max(status.LastConfirmed, duplicate.Status().LastConfirmed)
	folded := kept.WithStatus(status).WithTokens(tokens)
	if evidence := duplicate.Value("evidence"); addToList(evidence, "") != "" {
		folded = folded.WithField("Evidence", addToList(kept.Value("evidence"), evidence))
	}
	log.Replace(kept, folded)
	if err := u.Save(log); err != nil {
		return err
	}
	return u.recite(duplicate.ID, into)
}

// votesAsTokens returns a token for each of an entry's votes. Those counted by
// hand get one derived from the entry, so that a fold done in two clones, or
// done twice, counts them once.
func votesAsTokens(e *entry.Entry) []entry.Token {
	const most = 1000
	tokens, status := e.Tokens(), e.Status()
	for sign, count := range map[string]int{"+": status.Helpful, "-": status.Harmful} {
		for _, token := range e.Tokens() {
			if strings.HasPrefix(string(token), sign) {
				count--
			}
		}
		for i := range min(count, most) {
			sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %s%d", e.ID, e.Title, sign, i))
			tokens = append(tokens, entry.Token(sign+hex.EncodeToString(sum[:4])))
		}
	}
	return tokens
}

// recite makes the unit's citations of one entry cite another.
func (u *Unit) recite(from, to entry.ID) error {
	files := []string{u.Main}
	for _, kind := range entry.Kinds() {
		files = append(files, u.LogFile(kind), u.ArchiveFile(kind))
	}
	for _, file := range files {
		data, err := u.Files.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return u.problemFrom(file, err)
		}
		text := string(data)
		if len(markdown.Inspect(text)) > 0 {
			continue // never rewritten; the old ID stays defined in the archive
		}
		definedAt := 0
		if e := entry.ParseString(text, from.Kind()).Find(from); e != nil && file != u.Main {
			definedAt = e.Line
		}
		var recited strings.Builder
		for line := range markdown.Lines(text) {
			if raw := text[line.Start:line.End]; line.Zone == markdown.Live && line.Number != definedAt {
				recited.WriteString(entry.ReplaceCitations(raw, from, to))
			} else {
				recited.WriteString(raw)
			}
		}
		if recited.String() != text {
			if err := u.Files.WriteFile(file, []byte(recited.String())); err != nil {
				return err
			}
		}
	}
	return nil
}
