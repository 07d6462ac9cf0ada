package e2e

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

// capped runs the program with so much memory and CPU time, past which the
// system ends it, and checks its exit code and that its output holds want.
func (s *sandbox) capped(megabytes, seconds, code int, want string, args ...string) {
	s.t.Helper()
	script := fmt.Sprintf(`ulimit -d %d && ulimit -t %d && GOMAXPROCS=2 exec "$@"`, megabytes<<10, seconds)
	if os.Getenv("GORACE") != "" { // the race detector needs many times as much
		script = `exec "$@"`
	}
	got := s.try("a", "sh", append([]string{"-c", script, "sh", program()}, args...)...)
	if output := got.stderr + got.stdout; got.code != code || !strings.Contains(output, want) {
		s.t.Errorf("%s: exit %d, want %d and %q in\n%.500s", args[0], got.code, code, want, output)
	}
}

// hollow gives a file a size without taking up the disk.
func (s *sandbox) hollow(file, start string, size int64) {
	s.write(file, start)
	if err := os.Truncate(s.path(file), size); err != nil {
		s.t.Fatal(err)
	}
}

func TestLimitsRefuseQuickly(t *testing.T) {
	s := newSandbox(t)
	s.clones("a")
	refuses := func(code int, want string, args ...string) { t.Helper(); s.capped(192, 3, code, want, args...) }
	const log, state, size = "a/skills/deploy/LEARNINGS.md", "a/skills/deploy/evergreen.json", "limit of 32 MB"

	s.hollow(log, "# Learnings\n", 1<<30)
	refuses(2, size, lessonArgs("deploy", "Drain first")...)
	refuses(1, size, "lint")
	refuses(0, size, "search", "drain")
	refuses(1, size, "publish")
	s.git("a", "checkout", ".")

	s.hollow(state, "{", 1<<30)
	refuses(0, size, "status")
	refuses(2, size, "checked", "deploy", "--m", "0")
	s.write(state, `{"x":`+strings.Repeat("[", 1e6)+strings.Repeat("]", 1e6)+"}")
	refuses(0, "more than 200 deep", "status")
	refuses(2, "more than 200 deep", "checked", "deploy", "--m", "0")
	s.git("a", "checkout", ".")

	s.hollow("big.bundle", "# v2 git bundle\n", 1<<30)
	refuses(1, "limit of 100 MB", "merge", "../big.bundle")
	s.hollow("big.eml", "From: b@example.com\n\n", 1<<30)
	refuses(1, "limit of 100 MB", "pull", "--from", "../big.eml")
	s.write("inflating.bundle", string(inflatingBundle()))
	refuses(1, "limit of 1 GB", "merge", "../inflating.bundle")

	// The index alone names the units, since so many folders would take long to make.
	id, index := s.git("a", "rev-parse", "HEAD:skills/deploy/evergreen.json"), &strings.Builder{}
	for i := range 100_000 {
		fmt.Fprintf(index, "100644 %s\tunits/%06d/evergreen.json\n", id, i)
	}
	s.write("index.txt", index.String())
	s.must("a", "sh", "-c", "git update-index --index-info <../index.txt")
	refuses(1, "the limit is 100000", "audit")
}

// The source's files are cut off after their headers, so only a refusal from the sizes can name the limit.
func TestOversizedSkillIsNotFetched(t *testing.T) {
	s := newSandbox(t)
	s.git(".", "init", "-q", "a")
	s.git(".", "init", "-q", "src")
	s.write("src/big/SKILL.md", "---\nname: big\ndescription: Too much\n---\n")
	s.git("src", "add", "-A")
	for i := range 9 {
		var object bytes.Buffer
		packer := zlib.NewWriter(&object)
		fmt.Fprintf(packer, "blob %d\x00%s", 30<<20, strings.Repeat("x", 100))
		if err := packer.Close(); err != nil {
			t.Fatal(err)
		}
		id := strings.Repeat(strconv.Itoa(i+1), 40)
		s.write("src/.git/objects/"+id[:2]+"/"+id[2:], object.String())
		s.git("src", "update-index", "--add", "--cacheinfo", "100644", id, fmt.Sprintf("big/%d.bin", i))
	}
	s.git("src", "commit", "-qm", "Add a skill")
	s.capped(192, 3, 1, "256 MB a skill", "add", "../src", "big")
	if status := s.git("a", "status", "--porcelain"); status != "" {
		t.Errorf("add left\n%s", status)
	}
}

func TestLongLineStaysInProportion(t *testing.T) {
	s := newSandbox(t)
	s.git(".", "init", "-q", "a")
	s.evergreen("a", "init", "deploy", "--topic", "deploying", "--no-hooks")
	lesson := "\n### L-001 · 2026-01-01 · Drain first\n- Trigger: " + strings.Repeat("some words, a cause. ", 750_000) + "\n- Hypothesis: h\n- Rule: r\n"
	s.write("a/deploy/LEARNINGS.md", s.read("a/deploy/LEARNINGS.md")+lesson)
	s.capped(640, 10, 0, "L-001", "search", "cause")
	s.capped(640, 10, 0, "L-", lessonArgs("deploy", "Rotate keys")...)
	if !strings.Contains(s.read("a/deploy/LEARNINGS.md"), lesson) {
		t.Error("the long line has changed")
	}
}

func TestLongListsAreEditedOnce(t *testing.T) {
	s := newSandbox(t)
	s.git(".", "init", "-q", "a")
	s.evergreen("a", "init", "deploy", "--topic", "deploying", "--no-hooks")
	const state, n = "a/deploy/evergreen.json", 30_000
	s.write(state, strings.NewReplacer(
		`"events": [`, `"events": [`+strings.Repeat(`{"date": "2020-01-01"}, `, n)+`{"date": "2090-01-01"}`,
		`"volatile_claims": [`, `"volatile_claims": [`+strings.Repeat(`"a claim", `, n)+`"the last"`,
	).Replace(s.read(state)))
	s.capped(256, 10, 0, "next due", "checked", "deploy", "--m", "0")
	s.capped(256, 10, 0, "the last", "claims", "deploy", "--stamp")
	if text := s.read(state); !strings.Contains(text, `"events": [{"date": "2090-01-01"}]`) || strings.Count(text, `"checked": "`) != n+1 {
		t.Errorf("the state starts with\n%.1500s", text)
	}
}

// A state file of one-digit numbers has the most values that the limit allows.
func TestDensestStateStaysInProportion(t *testing.T) {
	s := newSandbox(t)
	s.git(".", "init", "-q", "a")
	s.evergreen("a", "init", "deploy", "--topic", "deploying", "--no-hooks")
	const state = "a/deploy/evergreen.json"
	numbers := strings.Repeat("1,2,3,4,5,", 3_000_000)
	version := func(last string) string {
		return strings.Replace(s.read(state), "{", `{"samples": [`+numbers+last+"],", 1)
	}
	s.write("base", version("6"))
	s.write("theirs", version("6,8"))
	s.write(state, version("6,7"))
	s.capped(256, 10, 0, "deploy", "status")
	s.capped(640, 20, 0, "", "merge-driver", "../base", "deploy/evergreen.json", "../theirs", "7", "evergreen.json")
	s.capped(512, 20, 0, "L-", lessonArgs("deploy", "Rotate keys")...)
	if text := s.read(state); !strings.Contains(text, "["+numbers+"6,7,8],") || !strings.Contains(text, `"learnings": 1`) {
		t.Errorf("the state ends in\n%s", text[max(0, len(text)-1500):])
	}
}
