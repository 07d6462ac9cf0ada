package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// sandbox is a scratch user, for tests that need loops or concurrency.
type sandbox struct {
	t    testing.TB
	root string
	env  []string

	inherited []*os.File // by every process, so that the test can wait for detached ones
}

func newSandbox(t testing.TB) *sandbox {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env, err := environment(root)
	if err != nil {
		t.Fatal(err)
	}
	return &sandbox{t, root, env, awaitOffspring(t)}
}

// awaitOffspring keeps the test's folder until the processes that inherit the
// returned pipe have ended: a hook's detached part may still be writing there.
func awaitOffspring(t testing.TB) []*os.File {
	if runtime.GOOS == "windows" { // it passes no files on, and its clean-up retries
		return nil
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer ours.Close()
		theirs.Close()
		_ = ours.SetReadDeadline(time.Now().Add(10 * time.Second))
		_, _ = io.Copy(io.Discard, ours) // nothing is written
	})
	return []*os.File{theirs}
}

func (s *sandbox) path(names ...string) string {
	return filepath.Join(append([]string{s.root}, names...)...)
}

// command prepares a program to run in a folder of the sandbox.
func (s *sandbox) command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = s.path(dir), s.env, s.inherited
	return cmd
}

// ran is how a program ended.
type ran struct {
	stdout, stderr string
	code           int
}

// try runs a program, whatever its exit code. Any goroutine may call it.
func (s *sandbox) try(dir, name string, args ...string) ran {
	var stdout, stderr bytes.Buffer
	cmd := s.command(dir, name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return ran{"", err.Error(), -1}
	}
	return ran{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s *sandbox) must(dir, name string, args ...string) string {
	s.t.Helper()
	result := s.try(dir, name, args...)
	if result.code != 0 {
		s.t.Fatalf("in %s, %s %s: exit %d\n%s%s", dir, filepath.Base(name), strings.Join(args, " "), result.code, result.stdout, result.stderr)
	}
	return strings.TrimSpace(result.stdout)
}

// git runs git, which must succeed, and returns its trimmed output.
func (s *sandbox) git(dir string, args ...string) string {
	s.t.Helper()
	return s.must(dir, "git", args...)
}

// evergreen runs the program, which must succeed, and returns its trimmed output.
func (s *sandbox) evergreen(dir string, args ...string) string {
	s.t.Helper()
	return s.must(dir, program(), args...)
}

// decode runs the program with --json and reads its result.
func (s *sandbox) decode(into any, dir string, args ...string) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.evergreen(dir, append(args, "--json")...)), into); err != nil {
		s.t.Fatal(err)
	}
}

// clones does what the script command of that name does.
func (s *sandbox) clones(names ...string) {
	s.t.Helper()
	for _, step := range trunkSteps(names...) {
		s.git(".", step...)
	}
}

func (s *sandbox) read(file string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.path(file))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func (s *sandbox) write(file, text string) {
	s.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.path(file)), 0o755), os.WriteFile(s.path(file), []byte(text), 0o644)); err != nil {
		s.t.Fatal(err)
	}
}
