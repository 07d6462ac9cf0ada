package subpath

import "testing"

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		glob, path string
		want       bool
	}{
		{"src", "src/a/b.go", true},
		{"src/", "src/a.go", true},
		{"src", "srcs/a.go", false},
		{"*.tf", "main.tf", true},
		{"*.tf", "infra/main.tf", false},
		{"**/fixtures", "a/fixtures/x.json", true},
		{"app/[id]", "app/[id]/page.tsx", true},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true},
	} {
		if got := Matches(c.glob, c.path); got != c.want {
			t.Errorf("Matches(%q, %q) = %t", c.glob, c.path, got)
		}
	}
}
