package search

import (
	"fmt"
	"slices"
	"testing"

	"github.com/git-evergreen/git-evergreen/protocol/entry"
)

func TestRank(t *testing.T) {
	documents := []Document{
		{"Restart order", "restart the worker, then the Café's queue"},
		{"Uploads time out", "uploading large files hits the proxy"},
		{"Proxy headers", "an upload is mentioned once; so is a restart, and 日本語"},
	}
	for query, want := range map[string][]int{
		"uploaded": {1, 2}, "CAFE": {0}, "cafe\u0301": {0}, "restart headers": {2, 0}, "load": nil, "日本": {2},
	} {
		var got []int
		for _, match := range Rank(query, documents) {
			got = append(got, match.Index)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", query, got, want)
		}
	}
}

func lesson(title, rule string) Lesson {
	return LessonOf(entry.Draft{ID: "L-001", Title: title, Items: []entry.Item{{Name: "Rule", Value: rule}}}.Entry())
}

func TestSimilarity(t *testing.T) {
	const apart, pointedOut, refused = 0, 1, 2
	for _, c := range []struct {
		a, b Lesson
		want int
	}{
		{lesson("Drain connections before a restart", "drain the balancer, then restart"), lesson("Always drain the connections before restarting", "drain the balancer first"), refused},
		{lesson("Uploads over 50 MB time out on staging", "upload in 8 MB parts"), lesson("Large uploads to staging time out", "split the upload into 8 MB parts"), refused},
		{lesson("Pin images", "pin"), lesson("pin images!", "use a digest"), refused},
		{lesson("Node 18 needs the fetch flag", "set the flag"), lesson("Node 20 needs the fetch flag", "set the flag"), apart},
		{lesson("Drain first", "do the thing"), lesson("Pin images", "do the thing"), apart},
		{lesson("Staging needs the VPN", "connect the VPN before deploying"), lesson("Staging has no backups", "dump the database before deploying"), apart},
		{lesson("Clone 1 lesson 1", "r"), lesson("Clone 1 lesson 2", "r"), apart},
		{lesson("Clone 1 lesson 2", "r"), lesson("Clone 2 lesson 1", "r"), apart},
		{lesson("Drain first", "follow the runbook step before each deploy"), lesson("Pin images", "follow the runbook step before each deploy"), apart},
		{lesson("Lesson alpha", "do the thing"), lesson("Lesson beta", "do the thing"), pointedOut},
		{lesson("Pin the Node version in CI", "pin Node in the workflow"), lesson("Pin the Python version in CI", "pin Python in the workflow"), pointedOut},
		{lesson("Uploads over 50 MB time out", "upload in 8 MB parts"), lesson("Uploads over 60 MB time out", "upload in 8 MB parts"), pointedOut},
		{lesson("Uploads over 50 MB time out", "upload in parts"), lesson("Uploads over 50MB time out", "upload in small parts"), refused},
		{lesson("Large uploads time out", "upload in parts"), lesson("Big uploads time out", "upload in small parts"), refused},
		{lesson("Database migrations need a lock timeout", "set lock_timeout before migrating"), lesson("Set a lock timeout for DB migrations", "set lock_timeout in each migration"), refused},
	} {
		if got := c.a.Similarity(c.b); (got >= Duplicate) != (c.want == refused) || (len(Pairs([]Lesson{c.a, c.b})) == 1) != (c.want >= pointedOut) {
			t.Errorf("%v and %v: similarity %.2f", c.a.core, c.b.core, got)
		}
	}
}

func TestPairsAreFoundInShortLogsAndLongOnes(t *testing.T) {
	for _, between := range []int{0, 23, 24, 100} {
		lessons := []Lesson{lesson("Pin images", "use a digest")}
		for i := range between {
			lessons = append(lessons, lesson(fmt.Sprintf("topic%dx", i), fmt.Sprintf("step%dx", i)))
		}
		pairs := Pairs(append(lessons, lesson("Pin the images", "use digests")))
		if len(pairs) != 1 || pairs[0].First != 0 || pairs[0].Second != between+1 {
			t.Errorf("with %d between: %v", between, pairs)
		}
	}
}
