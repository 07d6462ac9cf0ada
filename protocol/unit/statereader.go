package unit

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-evergreen/git-evergreen/protocol/calendar"
	"github.com/git-evergreen/git-evergreen/protocol/jsondoc"
)

// stateReader takes values out of the state file as people type them (a number
// in quotes, "True"), and notes each that it cannot read instead of stopping.
type stateReader struct {
	unit       *Unit
	scheduling bool // a fault now makes the schedule unusable
}

// maxNumber keeps intervals within what date arithmetic can hold.
const maxNumber = 100_000

// maxProblems bounds the faults noted, since finding each one's line reads the file.
const maxProblems = 50

// place is a value of the state file, and the way to it.
type place struct {
	reader *stateReader
	value  jsondoc.Value // empty if it is missing or null
	keys   [2]string     // of the objects that it is in; the state's go no deeper
	depth  int           // how many of keys are set
	index  int           // from 1, in the list that it is in; else 0
	inList int           // how many of keys lead to that list
}

// key returns a top-level value, whatever its key's letter case.
func (r *stateReader) key(name string) place {
	root := place{reader: r}
	if r.unit.doc == nil {
		return root
	}
	return root.below(r.unit.doc.FindAnyCase(name))
}

func orMissing(value jsondoc.Value) jsondoc.Value {
	if value.Kind() == jsondoc.Null {
		return ""
	}
	return value
}

func (p place) below(key string, value jsondoc.Value) place {
	p.value, p.keys[p.depth], p.depth = orMissing(value), key, p.depth+1
	return p
}

func (p place) get(key string) place { return p.below(key, p.value.Get(key)) }

func (p place) is(kind jsondoc.Kind) bool { return p.value.Kind() == kind }

// members yields an object's values by key.
func (p place) members() iter.Seq2[string, place] {
	return func(yield func(string, place) bool) {
		for m := (jsondoc.Item{}); p.is(jsondoc.Object) && p.value.Next(&m); {
			if key := m.Key.Text(); !yield(key, p.below(key, m.Value)) {
				return
			}
		}
	}
}

// elements yields a list's values.
func (p place) elements() iter.Seq[place] {
	return func(yield func(place) bool) {
		if !p.is(jsondoc.Array) && !p.is(jsondoc.Missing) {
			p.fail("a list belongs here; put the value in [ ]")
			return
		}
		element := p
		element.inList = p.depth
		for item := (jsondoc.Item{}); p.value.Next(&item); {
			if element.value, element.index = orMissing(item.Value), element.index+1; !yield(element) {
				return
			}
		}
	}
}

func (p place) fail(message string) {
	u, blocks := p.reader.unit, p.reader.scheduling && p.reader.unit.scheduleErr == nil
	if len(u.Problems) >= maxProblems && !blocks {
		return
	}
	path := slices.Clone(p.keys[:p.depth])
	if p.index > 0 {
		path = slices.Insert(path, p.inList, strconv.Itoa(p.index-1))
	}
	problem := u.Problem(StateFile, u.doc.Line(path...), "%s: %s", strings.Join(path, "."), message)
	if u.Problems = append(u.Problems, problem); blocks {
		u.scheduleErr = problem
	}
}

func (p place) text() string {
	if p.value.IsContainer() {
		p.fail("a single value belongs here, not a list or an object")
	}
	return strings.TrimSpace(p.value.Text())
}

func (p place) number() float64 {
	text := p.text()
	if text == "" {
		return 0
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || n < 0 || n > maxNumber {
		p.fail(fmt.Sprintf("%.40q is not a number from 0 to %d; write it like 30 or 37.5", text, maxNumber))
		return 0
	}
	return n
}

func (p place) truth() bool {
	switch text := p.text(); strings.ToLower(text) {
	case "true", "yes", "1":
		return true
	case "false", "no", "0", "":
	default:
		p.fail(fmt.Sprintf("%.40q is neither true nor false", text))
	}
	return false
}

func (p place) date() time.Time {
	text := p.text()
	if text == "" {
		return time.Time{}
	}
	t, err := calendar.Parse(text)
	if err != nil {
		p.fail(err.Error())
	}
	return t
}

func (p place) texts() []string {
	var texts []string
	for element := range p.elements() {
		if text := element.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (p place) fileName() string {
	if !p.is(jsondoc.String) || p.text() == "" {
		return ""
	}
	name, local := LocalName(p.text())
	if !local {
		p.fail(fmt.Sprintf("%q lies outside the unit; name a file in its folder", name))
		return ""
	}
	return name
}
