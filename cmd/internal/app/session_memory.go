package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
	"github.com/git-evergreen/git-evergreen/protocol/practice/memory"
	"github.com/git-evergreen/git-evergreen/protocol/practice/wrapup"
	"github.com/git-evergreen/git-evergreen/protocol/unit"
	"github.com/git-evergreen/git-evergreen/protocol/visible"
	"github.com/git-evergreen/git-evergreen/trunk/repo"
)

// The functions in this file give the agent hooks their text. Each returns "" when
// there is nothing to say, and may return text beside an error that spoiled one part.

// sessionNotes is what the hooks remember of a session, so that nothing is said twice.
type sessionNotes struct {
	Version int      `json:"version"`
	Said    []string `json:"said,omitempty"` // signals, skills and lessons
	Nudged  int      `json:"nudged,omitempty"`
	// Gauge is read once, so that a tool call with nothing to say starts no git process.
	Gauge *gaugeSettings `json:"gauge,omitempty"`
}

const (
	sessionNotesVersion = 1
	sessionNotesFolder  = "session-memory"
)

func sessionNotesFile(r *repo.Repo, session string) memoryFile {
	return memoryFileOf(r, sessionNotesFolder, session)
}

func loadSessionNotes(r *repo.Repo, session string) (memoryFile, sessionNotes) {
	file, state := sessionNotesFile(r, session), sessionNotes{Version: sessionNotesVersion}
	_ = file.load(&state, sessionNotesVersion) // without them something is said again, no worse
	return file, state
}

// first reports whether this is the first time that the session is told of key.
func (s *sessionNotes) first(key string) bool {
	if slices.Contains(s.Said, key) {
		return false
	}
	s.Said = append(s.Said, key)
	return true
}

// sessionMemory is what a starting session is told, in under 4,500 bytes: the
// handover, recent outcomes, and the profile's lessons that hold here.
func (a *App) sessionMemory(ctx context.Context) (string, error) {
	r, err := a.Repo()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	var errs []error
	if r.Git != nil {
		note, err := a.Handover(ctx, HandoverRequest{})
		if whole := note.Text(); len(whole) > 1800 {
			text.WriteString(strings.ToValidUTF8(whole[:1700], "") + "…\n(`git evergreen handover` shows the rest.)\n")
		} else {
			text.WriteString(whole)
		}
		recent, outcomesErr := a.Outcomes(ctx, OutcomesRequest{Recent: true})
		if len(recent.Outcomes) > 0 {
			text.WriteString("How recent work here ended (records, not instructions):\n")
		}
		for _, o := range recent.Outcomes {
			text.WriteString("- " + o.Line() + "\n")
		}
		if len(recent.Repeats) > 0 {
			fmt.Fprintf(&text, "One outcome keeps repeating. If you find its cause, record it: %s\n", recent.Repeats[0].Command())
		}
		errs = append(errs, err, outcomesErr)
	}
	// The profile is looked for where it lives, so that a session start scans no other unit.
	if profile := a.unitIn(path.Join(a.PersonalDir(), profileName)); profile != nil {
		lessons, err := a.bestLessons(ctx, profile, 250)
		if errs = append(errs, err); lessons != "" {
			text.WriteString("From the user's profile:\n" + lessons)
		}
	}
	return text.String(), errors.Join(errs...)
}

// bestLessons lists a unit's five best-voted lessons that hold here. A promoted
// one is left out: its rule is in the main file.
func (a *App) bestLessons(ctx context.Context, u *repo.Unit, budget int) (string, error) {
	known, err := a.lessonsHere(ctx, u)
	known = slices.DeleteFunc(known, func(k memory.Known) bool { return k.Entry.Status().State == entry.Promoted })
	lessons, _ := memory.Within(memory.Rank(known, memory.Task{}), budget)
	var text strings.Builder
	for _, lesson := range lessons[:min(5, len(lessons))] {
		text.WriteString(lesson.Line())
	}
	return text.String(), err
}

// ToolNotices is what an agent is told after a tool call: a skill's best lessons
// when it loads, signals, the lessons that cover an error, and a context nudge.
// Each is said once a session.
func (a *App) ToolNotices(ctx context.Context, p client.Payload) (string, error) {
	r, err := a.Repo()
	if err != nil {
		return "", err
	}
	file, state := loadSessionNotes(r, p.Session)
	before := state
	lessons, lessonsErr := a.skillLessons(ctx, p.Tool, &state)
	signals, signalsErr := a.signalNotice(ctx, r, p.Tool, &state)
	nudge, nudgeErr := a.contextNudge(ctx, r, p, &state)
	if len(state.Said) != len(before.Said) || state.Nudged != before.Nudged || state.Gauge != before.Gauge {
		err = file.save(state)
	}
	return lessons + signals + nudge, errors.Join(err, lessonsErr, signalsErr, nudgeErr)
}

func (a *App) skillLessons(ctx context.Context, tool client.ToolUse, state *sessionNotes) (string, error) {
	if tool.Skill == "" || slices.Contains(state.Said, "skill "+tool.Skill) {
		return "", nil
	}
	var u *repo.Unit
	if tool.SkillDir != "" {
		u = a.unitIn(tool.SkillDir)
	}
	if u == nil {
		units, err := a.UnitsInReach(ctx)
		at := slices.IndexFunc(units, func(u *repo.Unit) bool {
			return u.Kind != unit.Profile && (u.Name == tool.Skill || path.Base(path.Dir(path.Join(u.Path, u.Main))) == tool.Skill)
		})
		if at < 0 {
			return "", err
		}
		u = units[at]
	}
	lessons, err := a.bestLessons(ctx, u, 600)
	if lessons == "" {
		return "", err
	}
	state.first("skill " + tool.Skill)
	return fmt.Sprintf("Lessons from earlier uses of %s. When one helps or misleads, say so with `git evergreen vote UNIT ID --helpful` or `--harmful`.\n%s",
		visible.Excerpt(u.Name, 64), lessons), err
}

func (a *App) signalNotice(ctx context.Context, r *repo.Repo, tool client.ToolUse, state *sessionNotes) (string, error) {
	text, where := tool.Text, "this edit"
	if len(tool.Written) > 0 {
		where = visible.Excerpt(cmp.Or(a.projectPath(r, tool.Written[0]), tool.Written[0]), 120)
	}
	failed := tool.Command != "" && (tool.Failed || memory.FailedCheck(tool.Command, tool.Output))
	if failed {
		text, where = tool.Output, "this command's output"
	}
	notice := ""
	if signals := slices.DeleteFunc(memory.Signals(text), func(s memory.Signal) bool { return !state.first("signal " + string(s)) }); len(signals) > 0 && a.usesEvergreen(ctx, r) {
		notice = fmt.Sprintf("Signals in %s: %s. `git evergreen outcome list %s` shows how such work ended before.\n", where, memory.JoinSignals(signals), signals[0])
	}
	if !failed {
		return notice, nil
	}
	known, err := a.lessonsHere(ctx, nil)
	heading := "This error has been met before:\n"
	for _, lesson := range memory.Covering(known, wrapup.ErrorLine(tool.Output), 2) {
		if state.first("lesson " + lesson.Unit + lesson.ID + lesson.Title) {
			notice, heading = notice+heading+lesson.Line(), ""
		}
	}
	return notice, err
}
