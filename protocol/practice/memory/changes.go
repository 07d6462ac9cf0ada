package memory

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/markdown"
	"github.com/git-evergreen/git-evergreen/protocol/phrase"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
)

// edit is one line of a comparison: kept (' '), removed ('-') or added ('+').
type edit struct {
	op   byte
	line string
}

// compare lines old up with now. It anchors on lines that occur once in each
// (patience diff), which suits logs, where field lines repeat and headings do
// not, and costs n log n however much has changed.
func compare(old, now string) []edit {
	return align(nil, slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(now)), 8)
}

func align(out []edit, old, now []string, depth int) []edit {
	add := func(op byte, lines ...string) {
		for _, line := range lines {
			out = append(out, edit{op, line})
		}
	}
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		add(' ', old[0])
		old, now = old[1:], now[1:]
	}
	same := 0
	for same < min(len(old), len(now)) && old[len(old)-1-same] == now[len(now)-1-same] {
		same++
	}
	tail := now[len(now)-same:]
	old, now = old[:len(old)-same], now[:len(now)-same]

	var pairs []anchor
	if depth > 0 && len(old) > 0 && len(now) > 0 {
		pairs = anchors(old, now)
	}
	if len(pairs) == 0 {
		add('-', old...)
		add('+', now...)
	} else {
		from := anchor{}
		for _, to := range pairs {
			out = align(out, old[from.old:to.old], now[from.now:to.now], depth-1)
			add(' ', now[to.now])
			from = anchor{to.old + 1, to.now + 1}
		}
		out = align(out, old[from.old:], now[from.now:], depth-1)
	}
	add(' ', tail...)
	return out
}

// anchor is a line's index on both sides.
type anchor struct{ old, now int }

// anchors gives the longest run of unique lines that both sides have in one order.
func anchors(old, now []string) []anchor {
	type tally struct{ inOld, inNow, at int }
	lines := make(map[string]tally, len(old))
	for i, line := range old {
		lines[line] = tally{inOld: lines[line].inOld + 1, at: i}
	}
	for _, line := range now {
		if t, ok := lines[line]; ok {
			t.inNow++
			lines[line] = t
		}
	}
	type link struct {
		anchor
		before *link
	}
	var piles []*link
	for i, line := range now {
		if t := lines[line]; t.inOld == 1 && t.inNow == 1 {
			l := &link{anchor: anchor{t.at, i}}
			n := sort.Search(len(piles), func(n int) bool { return piles[n].old > t.at })
			if n > 0 {
				l.before = piles[n-1]
			}
			if n == len(piles) {
				piles = append(piles, nil)
			}
			piles[n] = l
		}
	}
	run := make([]anchor, len(piles))
	if len(piles) > 0 {
		for i, l := len(piles)-1, piles[len(piles)-1]; l != nil; i, l = i-1, l.before {
			run[i] = l.anchor
		}
	}
	return run
}

// changes is as much of a comparison as a budget allows.
type changes struct {
	text    string // hunks, each under its line number and heading
	seen    string // the old text with the changes shown applied: what the reader now knows
	pending int    // changed lines that did not fit
}

// describe writes the changes in order until the budget, in tokens, runs out.
// A hunk has no context lines: the heading above it says more for less.
func describe(edits []edit, budget int) changes {
	var (
		c          changes
		text, seen strings.Builder
		heading    string
		number     int
		inHunk     bool
	)
	left := 4 * budget
	for _, e := range edits {
		shown := false
		if e.op == ' ' {
			inHunk = false
		} else if c.pending == 0 {
			line := string(e.op) + visible.Text(e.line)
			if !inHunk {
				line = strings.TrimSpace(fmt.Sprintf("@@ line %d %s", number+1, visible.Excerpt(heading, 90))) + "\n" + line
			}
			if left -= quarterTokens(line); left >= 0 {
				text.WriteString(line)
				shown, inHunk = true, true
			}
		}
		if e.op != ' ' && !shown {
			c.pending++
		}
		if e.op == ' ' || shown == (e.op == '+') {
			seen.WriteString(e.line)
		}
		if e.op != '-' {
			number++
			if level, _ := markdown.Heading(markdown.TrimEOL(e.line)); level > 0 {
				heading = e.line
			}
		}
	}
	c.text, c.seen = text.String(), seen.String()
	return c
}

// outline says in a line what a file holds: its sections, or else how it opens.
func outline(text string) string {
	var headings []string
	opening := ""
	body := text[markdown.ReadFrontMatter(text).End:]
	for line := range markdown.Lines(body) {
		if level, title := markdown.Heading(line.Text); line.Zone == markdown.Live && level > 0 {
			headings = append(headings, title)
		} else if opening == "" && line.Zone == markdown.Live {
			opening = strings.TrimSpace(line.Text)
		}
	}
	if len(headings) < 2 && opening != "" {
		headings = append(headings, opening)
	}
	return strings.TrimSuffix(phrase.Count(strings.Count(text, "\n"), "line")+": "+strings.Join(headings, "; "), ": ")
}
