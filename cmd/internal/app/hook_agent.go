package app

import (
	"context"
	"os"
	"time"

	"github.com/git-evergreen/git-evergreen/hooks"
	"github.com/git-evergreen/git-evergreen/protocol/practice/client"
	"github.com/git-evergreen/git-evergreen/protocol/practice/evals"
)

// AgentCall is one run of an agent hook.
type AgentCall struct {
	Hook     string
	Agent    client.Agent // "" when the caller did not say
	Payload  client.Payload
	Detached bool // this is the process that the hook left behind for its slow part
	Files    bool // that part is to note the files at a session's start, and not to pull
}

// agentHookLimit is well inside the time that clients are told to allow.
const agentHookLimit = 10 * time.Second

// AgentHooksOff reports whether the agent was started by test or shift, whose
// runs must neither be steered by the hooks nor leave records through them.
func (a *App) AgentHooksOff() bool { return a.Getenv("EVERGREEN_HOOKS") == "off" }

// AgentHook runs an agent hook, and returns what to write to stdout: the reply
// in that agent's form, or nothing. Failures go to the log that doctor shows.
func (a *App) AgentHook(ctx context.Context, call AgentCall) []byte {
	p := call.Payload
	// A client may run its hooks from another folder, such as a plugin's.
	if info, err := os.Stat(p.Dir); err == nil && info.IsDir() && p.Dir != a.Dir {
		a = a.At(p.Dir)
		defer a.Close()
		a.Unattended()
	}
	if !call.Detached {
		var cancel context.CancelFunc
		// A signal may simply end this part, which saves the threads that catch one.
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), agentHookLimit)
		defer cancel()
		a.stayOffline()
	}
	var steps []hooks.Step
	event := "SessionStart"
	switch {
	case call.Hook == hooks.SessionStart && call.Files:
		steps = []hooks.Step{func(ctx context.Context) (string, error) { return "", a.noteSessionFiles(ctx, p.Session) }}
	case call.Hook == hooks.SessionStart && call.Detached:
		steps = []hooks.Step{a.pullUnattended}
	case call.Hook == hooks.SessionStart:
		steps = a.sessionStartSteps(p)
	case call.Hook == hooks.PostTool:
		event, steps = "PostToolUse", []hooks.Step{
			func(ctx context.Context) (string, error) { return "", a.noteUse(ctx, call) },
			func(ctx context.Context) (string, error) { return a.ToolNotices(ctx, p) },
			func(ctx context.Context) (string, error) { return a.weighWritten(ctx, p), nil },
		}
	case call.Detached:
		steps = a.sessionEndSteps(p)
	default:
		steps = []hooks.Step{func(context.Context) (string, error) { return "", a.endSessionSoon(p) }}
	}
	text, _ := a.hookRunner(call.Hook).Run(ctx, steps...) // no step here refuses
	if text == "" {
		return nil
	}
	return hooks.Fit(text, func(text string) []byte { return p.Reply(call.Agent, event, text) })
}

func (a *App) sessionStartSteps(p client.Payload) []hooks.Step {
	news := func(context.Context) (string, error) { return a.TakeAutoNews(), nil }
	begin := func(ctx context.Context) (string, error) { return "", a.beginSession(ctx, p) }
	pull := func(ctx context.Context) (string, error) { return "", a.pullSoon(ctx, p) }
	if a.calm = a.standingCalm(); a.calm != nil {
		return []hooks.Step{news, a.sessionMemory, begin}
	}
	return []hooks.Step{a.whatIsDue, news, a.sessionMemory, begin, pull}
}

func (a *App) noteUse(ctx context.Context, call AgentCall) error {
	p := call.Payload
	// An agent that is wired both globally and in the project runs each hook twice.
	if p.Tool.Skill == "" || (p.Tool.ID != "" && !a.firstTime(p.Session, "use "+p.Tool.ID)) {
		return nil
	}
	return a.LogUse(ctx, evals.Use{Skill: p.Tool.Skill, Session: p.Session, Transcript: p.Transcript, Agent: string(call.Agent)})
}

// weighWritten warns, once a session for each, of skills that an edit left too costly.
func (a *App) weighWritten(ctx context.Context, p client.Payload) (text string) {
	for _, file := range p.Tool.Written {
		if warning := a.WorthWarning(ctx, file); warning != "" && a.firstTime(p.Session, "worth "+file) {
			text += warning + "\n"
		}
	}
	return text
}
