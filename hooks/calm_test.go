package hooks

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func writtenCalm(t testing.TB) (file, witness string, now time.Time) {
	t.Helper()
	dir, now := t.TempDir(), time.Unix(1e9, 0)
	file, witness = filepath.Join(dir, "calm"), filepath.Join(dir, "witness")
	if err := os.WriteFile(witness, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	calm := Calm{Key: "k", From: now, Until: now.Add(time.Hour), HasUnits: true, Files: []string{witness, witness + "-missing"}}
	if calm.Write(file, time.Now().Add(-time.Minute)); exists(file) {
		t.Fatal("a calm was kept though a file changed while it was being found")
	}
	calm.Write(file, time.Now().Add(time.Minute))
	return file, witness, now
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func TestACalmStandsOnlyOnItsOwnTerms(t *testing.T) {
	file, witness, now := writtenCalm(t)
	stands := func(key string, at time.Time) bool {
		calm, ok := ReadCalm(file, key, at)
		return ok && calm.HasUnits
	}
	if !stands("k", now) || stands("other", now) || stands("k", now.Add(-time.Second)) || stands("k", now.Add(time.Hour)) {
		t.Error("it must stand for its key and within its hour, and not otherwise")
	}
	if err := os.WriteFile(witness+"-missing", nil, 0o666); err != nil || stands("k", now) {
		t.Errorf("it stands though a file has appeared (%v)", err)
	}
}

func FuzzADamagedCalmDoesNotStand(f *testing.F) {
	f.Add(uint(0), "")
	f.Add(uint(60), "\x00")
	f.Add(uint(1000), "x")
	f.Fuzz(func(t *testing.T, keep uint, tail string) {
		file, _, now := writtenCalm(t)
		whole, _ := os.ReadFile(file)
		damaged := string(whole[:min(keep, uint(len(whole)))]) + tail
		if err := os.WriteFile(file, []byte(damaged), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, stands := ReadCalm(file, "k", now); stands != (damaged == string(whole)) {
			t.Errorf("%q stands: %v", damaged, stands)
		}
	})
}
