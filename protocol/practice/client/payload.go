package client

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// A Payload is what an agent tells a hook, in one shape for every client. All
// of it may be missing, and its text may be anybody's.
type Payload struct {
	Event      string // the client's own name for it
	Session    string
	Transcript string
	Dir        string
	Source     string // why a session started: startup, resume, compact or clear
	Window     int    // the model's context in tokens, where the client says
	Tool       ToolUse
	fromCursor bool
}

// A ToolUse is a finished tool call, or a skill that the user named.
type ToolUse struct {
	ID, Name string
	Command  string // a shell command
	Output   string // its output, or the error
	Failed   bool   // where the client says so; Codex does not
	Skill    string // the skill that it loaded, without a plugin's prefix
	SkillDir string // that skill's folder, when it was read as a file
	Typed    bool   // the user named the skill
	Written  []string
	Text     string // what was written to those files
}

// wirePayload has every client's spelling of the keys.
type wirePayload struct {
	Event          string          `json:"hook_event_name"`
	Session        string          `json:"session_id"`
	CopilotSession string          `json:"sessionId"`
	Conversation   string          `json:"conversation_id"`
	Transcript     string          `json:"transcript_path"`
	Dir            string          `json:"cwd"`
	Roots          []string        `json:"workspace_roots"`
	Source         string          `json:"source"`
	CommandName    string          `json:"command_name"`
	ToolID         string          `json:"tool_use_id"`
	Tool           string          `json:"tool_name"`
	CopilotTool    string          `json:"toolName"`
	Input          json.RawMessage `json:"tool_input"`
	CopilotInput   json.RawMessage `json:"toolArgs"`
	Response       json.RawMessage `json:"tool_response"`
	CursorOutput   json.RawMessage `json:"tool_output"`
	CopilotResult  json.RawMessage `json:"toolResult"`
	Error          string          `json:"error"`
	Context        struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`
}

type wireInput struct {
	Skill     string `json:"skill"`
	Name      string `json:"name"`
	Command   string `json:"command"`
	FilePath  string `json:"file_path"`
	CamelPath string `json:"filePath"`
	Path      string `json:"path"`
	Content   string `json:"content"`
	FileText  string `json:"file_text"`
	New       string `json:"new_string"`
	CamelNew  string `json:"newString"`
	ShortNew  string `json:"new_str"`
	Edits     []struct {
		New string `json:"new_string"`
	} `json:"edits"`
}

// ParsePayload reads what it can. A key of an unexpected type is passed over,
// and input that is not JSON gives the zero Payload.
func ParsePayload(data []byte) Payload {
	var w wirePayload
	_ = json.Unmarshal(data, &w)
	p := Payload{
		Event: w.Event, Session: cmp.Or(w.Session, w.CopilotSession, w.Conversation), Transcript: w.Transcript,
		Dir: w.Dir, Source: w.Source, Window: w.Context.Size, fromCursor: w.Conversation != "",
	}
	if p.Dir == "" && len(w.Roots) > 0 {
		p.Dir = w.Roots[0]
	}
	p.Tool = ToolUse{ID: w.ToolID, Name: cmp.Or(w.Tool, w.CopilotTool), Output: w.Error, Failed: w.Error != ""}
	if w.CommandName != "" {
		p.Tool.Skill, p.Tool.Typed = withoutPlugin(w.CommandName), true
		return p
	}
	if p.Tool.Name == "" { // as at a session's start or end
		return p
	}
	p.Tool.readInput(p.Dir, slices.Concat(w.Input, w.CopilotInput))
	if p.Tool.Command != "" && !p.Tool.Failed {
		p.Tool.readResult(slices.Concat(w.Response, w.CursorOutput, w.CopilotResult))
	}
	return p
}

func withoutPlugin(skill string) string {
	return strings.TrimPrefix(skill[strings.LastIndexByte(skill, ':')+1:], "/")
}

// unquoted opens JSON that a client has put inside a string.
func unquoted(raw []byte) []byte {
	var inner string
	if json.Unmarshal(raw, &inner) == nil {
		return []byte(inner)
	}
	return raw
}

func (t *ToolUse) readInput(dir string, raw []byte) {
	var in wireInput
	_ = json.Unmarshal(unquoted(raw), &in)
	absolute := func(file string) string {
		if filepath.IsAbs(file) || strings.HasPrefix(file, "~") {
			return file
		}
		return filepath.Join(dir, file)
	}
	file, read := cmp.Or(in.FilePath, in.CamelPath, in.Path), ""
	switch strings.ToLower(t.Name) {
	case "skill", "activate_skill":
		t.Skill = withoutPlugin(cmp.Or(in.Skill, in.Name))
	case "bash", "shell", "powershell", "run_shell_command":
		t.Command, read = in.Command, skillFileReadBy(in.Command)
	case "read", "view", "read_file":
		read = file
	case "write", "edit", "multiedit", "create", "write_file", "replace":
		t.Text = cmp.Or(in.Content, in.FileText, in.New, in.CamelNew, in.ShortNew)
		for _, edit := range in.Edits {
			t.Text += edit.New + "\n"
		}
		if file != "" {
			t.Written = []string{absolute(file)}
		}
	case "apply_patch":
		var added strings.Builder
		for line := range strings.Lines(in.Command) {
			if verb, name, _ := strings.Cut(line, " File: "); verb == "*** Add" || verb == "*** Update" {
				t.Written = append(t.Written, absolute(strings.TrimSpace(name)))
			} else if text, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(text)
			}
		}
		t.Text = added.String()
	}
	if filepath.Base(read) == "SKILL.md" {
		t.SkillDir = filepath.Dir(absolute(read))
		t.Skill = filepath.Base(t.SkillDir)
	}
	if t.Failed {
		t.Skill, t.SkillDir, t.Written, t.Text = "", "", nil, ""
	}
}

func (t *ToolUse) readResult(raw []byte) {
	raw = unquoted(raw)
	var result struct {
		Stdout  string `json:"stdout"`
		Stderr  string `json:"stderr"`
		Output  string `json:"output"`
		Gemini  string `json:"llmContent"`
		Copilot string `json:"textResultForLlm"`
		Type    string `json:"resultType"`
		Exit    int    `json:"exitCode"`
	}
	if json.Unmarshal(raw, &result) != nil {
		t.Output = string(raw)
		return
	}
	t.Output = cmp.Or(result.Stdout+result.Stderr, result.Output, result.Gemini, result.Copilot)
	t.Failed = result.Type == "failure" || result.Exit != 0
}
