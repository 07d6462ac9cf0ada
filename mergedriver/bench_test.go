package mergedriver_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/git-evergreen/git-evergreen/mergedriver"
)

// BenchmarkLog merges a log in which each side voted on one entry in a hundred
// and added ten. Equal throughput at each size shows that time is linear.
func BenchmarkLog(b *testing.B) {
	for _, size := range []int{1000, 10000, 50000} {
		g := &generator{Rand: rand.New(rand.NewPCG(1, 1))}
		lessons := make([]lesson, size)
		for i := range lessons {
			lessons[i] = g.lesson(i+1, 1)
		}
		side := func() []byte {
			edited := slices.Clone(lessons)
			for range size / 100 {
				edited[g.IntN(size)].tokens = []string{"+" + g.word()}
			}
			for i := range 10 {
				edited = append(edited, g.lesson(size+1+i, 2))
			}
			return []byte(renderLessons(edited))
		}
		in := mergedriver.Input{Path: "LEARNINGS.md", Base: []byte(renderLessons(lessons)), Ours: side(), Theirs: side()}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(len(in.Base)))
			for b.Loop() {
				if result, err := mergedriver.Merge(in); err != nil || len(result.Conflicts) > 0 {
					b.Fatal(err, result.Conflicts)
				}
			}
		})
	}
}

// BenchmarkEveryEntry merges 10,000 entries that both sides changed, in each of the usual ways.
func BenchmarkEveryEntry(b *testing.B) {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 1))}
	lessons := make([]lesson, 10000)
	for i := range lessons {
		lessons[i] = g.lesson(i+1, 1)
	}
	vote := func(l *lesson) { l.tokens = []string{"+" + g.word()} }
	cite := func(l *lesson) { l.evidence = append(slices.Clip(l.evidence), g.word()) }
	rule := func(l *lesson) { l.rule = g.word() + " " + l.rule }
	hypothesis := func(l *lesson) { l.hypothesis = g.word() + " " + l.hypothesis }
	side := func(change func(*lesson)) []byte {
		edited := slices.Clone(lessons)
		for i := range edited {
			change(&edited[i])
		}
		return []byte(renderLessons(edited))
	}
	for _, c := range []struct {
		name         string
		ours, theirs func(*lesson)
	}{{"votes", vote, vote}, {"vote-and-edit", vote, rule}, {"two-fields", rule, hypothesis}, {"one-list", cite, cite}} {
		in := mergedriver.Input{Path: "LEARNINGS.md", Base: []byte(renderLessons(lessons)), Ours: side(c.ours), Theirs: side(c.theirs)}
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if result, err := mergedriver.Merge(in); err != nil || len(result.Conflicts) > 0 {
					b.Fatal(err, result.Conflicts)
				}
			}
		})
	}
}
