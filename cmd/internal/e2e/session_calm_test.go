package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A session that starts on a calm runs no git, and must still hear of whatever
// has become due since.
func TestACalmEndsWithWhatItRestsOn(t *testing.T) {
	t.Parallel()
	copyDue := func(s *sandbox, to string) {
		if err := os.CopyFS(s.path(to), os.DirFS(s.path("due/skills/deploy"))); err != nil {
			s.t.Fatal(err)
		}
	}
	for name, change := range map[string]func(s *sandbox){
		"a flag":        func(s *sandbox) { s.evergreen("a", "flag", "deploy", "--contradiction", "it is gone") },
		"the calendar":  func(s *sandbox) { s.env = append(s.env, "EVERGREEN_NOW=2040-01-01") },
		"a damaged log": func(s *sandbox) { s.write("a/skills/deploy/LEARNINGS.md", "<<<<<<< ours\n") },
		"a unit beside": func(s *sandbox) { copyDue(s, "a/skills/second") },
		"a staged unit": func(s *sandbox) { copyDue(s, "a/src/deep/unit"); s.git("a", "add", "src") },
		"a folder made a unit": func(s *sandbox) {
			s.evergreen("a", "init", "src/deep", "--kind", "doc", "--last-checked", "2020-01-01")
		},
		"a unit found at the last end": func(s *sandbox) {
			copyDue(s, "a/src/deep/unit")
			s.evergreen("a", "hook", "session-end", "--detached")
		},
		"a registration":  func(s *sandbox) { s.evergreen("due", "register") },
		"an include":      func(s *sandbox) { s.git(".", "config", "--file", "included", "evergreen.repo", s.path("due")) },
		"a personal unit": func(s *sandbox) { copyDue(s, "personal/mine") },
		"the environment": func(s *sandbox) {
			s.env = append(s.env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=evergreen.repo", "GIT_CONFIG_VALUE_0="+s.path("due"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.env = append(s.env, "EVERGREEN_HOME="+s.path("personal"))
			s.clones("a", "due")
			s.evergreen("due", "flag", "deploy", "--contradiction", "it is gone")
			s.git("a", "config", "include.path", s.path("included"))
			s.write("a/src/deep/main.go", "package main\n")
			trace := s.path("trace")
			for try := 0; ; try++ { // files that have only just changed give no calm
				os.Remove(trace)
				plain := s.env
				s.env = append(slices.Clone(plain), "GIT_TRACE="+filepath.ToSlash(trace))
				text := s.agentHook("a", "session-start", "{}")
				if s.env = plain; text != "" {
					t.Fatalf("nothing is due, and the hook says %q", text)
				}
				if ran, _ := os.ReadFile(trace); !strings.Contains(string(ran), "ls-files") {
					break
				} else if try == 100 {
					t.Fatalf("every start still runs git:\n%s", ran)
				}
				time.Sleep(30 * time.Millisecond)
			}
			change(s)
			if text := s.agentHook("a", "session-start", "{}"); !strings.Contains(text, "need attention") {
				t.Errorf("the next session is told %q", text)
			}
		})
	}
}

func TestTheNextSessionWaitsForTheLastOutcome(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.clones("a")
	s.agentHook("a", "session-start", `{"session_id":"one"}`)
	s.write("a/app.go", "package app\n")
	s.agentHook("a", "session-end", `{"session_id":"one"}`)
	if text := s.agentHook("a", "session-start", `{"session_id":"two"}`); !strings.Contains(text, "app.go") {
		t.Errorf("the next session is told %q", text)
	}
}
