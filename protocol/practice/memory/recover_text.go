package memory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/markdown"
	"github.com/git-evergreen/git-evergreen/protocol/phrase"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
)

// closingReserve is the most that the lines after the files can cost, in tokens.
const closingReserve = 70

// MinimumBudget leaves room for the report, which is never cut.
const MinimumBudget = 200

// Text is the recovery as the agent reads it. The report comes first, because
// a client that cuts long output keeps the start.
func (r Recovery) Text() string {
	var b strings.Builder
	b.WriteString(r.report)
	pending, unreadable, history := 0, 0, 0
	for _, f := range r.Files {
		b.WriteString(f.block())
		switch {
		case f.Pending > 0:
			pending++
		case f.Problem != "":
			unreadable++
		case f.quiet:
			history++
		}
	}
	skipped := r.skipped()
	if len(skipped)+history > 0 {
		b.WriteString("\nNot shown:\n")
	}
	for _, f := range skipped[:r.listed] {
		b.WriteString(f.line())
	}
	if more := len(skipped) - r.listed; more > 0 {
		fmt.Fprintf(&b, "- %s that --json lists\n", phrase.Count(more, "file"))
	}
	if history > 0 {
		fmt.Fprintf(&b, "- %s of older history, on demand\n", phrase.Count(history, "file"))
	}

	var gaps []string
	if len(r.Missing) > 0 {
		gaps = append(gaps, phrase.Count(len(r.Missing), "role")+" not filled")
	}
	if unreadable > 0 {
		gaps = append(gaps, phrase.Count(unreadable, "file")+" unreadable")
	}
	if pending > 0 {
		gaps = append(gaps, phrase.Count(pending, "file")+" over the budget (run it again for the rest, or raise --budget)")
	}
	if len(gaps) == 0 {
		return b.String() + "\nRecovery is complete.\n"
	}
	return b.String() + "\nRecovery is partial: " + strings.Join(gaps, "; ") + ".\n"
}

// skipped lists the files that get one line, those that need attention first.
func (r Recovery) skipped() []RecoveredFile {
	var urgent, others []RecoveredFile
	for _, f := range r.Files {
		switch {
		case f.Read != ReadSkip || f.quiet:
		case f.Problem != "" || f.Pending > 0:
			urgent = append(urgent, f)
		default:
			others = append(others, f)
		}
	}
	return slices.Concat(urgent, others)
}

func (f RecoveredFile) line() string {
	return fmt.Sprintf("- %s: %s\n", visible.Excerpt(f.Path, 300), visible.Excerpt(f.Note, 300))
}

func (f RecoveredFile) block() string {
	if f.Read == ReadSkip {
		return ""
	}
	what, language := "", ""
	if f.Read == ReadDiff {
		what, language = ", changes", "diff"
	}
	if f.Pending > 0 {
		what += fmt.Sprintf(", %s still to come", phrase.Count(f.Pending, "line"))
	}
	bar := markdown.Backticks(f.Text, 3)
	return fmt.Sprintf("\n## %s (%s%s)\n%s%s\n%s%s\n", visible.Excerpt(f.Path, 300), f.Role, what, bar, language, visible.Text(f.Text), bar)
}
