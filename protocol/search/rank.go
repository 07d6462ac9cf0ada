package search

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/git-evergreen/git-evergreen/protocol/parallel"
)

// The usual BM25 constants, and how many times over a title's word counts.
const (
	k1          = 1.2
	b           = 0.75
	titleWeight = 2
)

// Document is one thing that can be found.
type Document struct{ Title, Body string }

// Match is a document that has some of the query's words.
type Match struct {
	Index int // among the documents given
	Score float64
}

// Rank scores documents by BM25 and returns those that match, best first.
func Rank(query string, documents []Document) []Match {
	terms := Terms(query)
	if len(terms) == 0 { // nothing but common words: take them as they are
		for word := range strings.FieldsSeq(string(fold(nil, query))) {
			terms = append(terms, stem(word))
		}
	}
	frequencies := countAll(terms, documents)
	var matches []Match
	holders, totalLength := make([]int, len(terms)), 0
	for i, document := range documents {
		totalLength += document.length()
		matched := false
		for t := range terms {
			if frequencies[i*len(terms)+t] > 0 {
				holders[t]++
				matched = true
			}
		}
		if matched {
			matches = append(matches, Match{Index: i})
		}
	}
	total := float64(len(documents))
	rarity := make([]float64, len(terms))
	for t, n := range holders {
		rarity[t] = math.Log(1 + (total-float64(n)+0.5)/(float64(n)+0.5))
	}
	for m := range matches {
		damping := k1 * (1 - b + b*float64(documents[matches[m].Index].length())*total/float64(totalLength))
		for t := range terms {
			n := float64(frequencies[matches[m].Index*len(terms)+t])
			matches[m].Score += rarity[t] * n * (k1 + 1) / (n + damping)
		}
	}
	slices.SortFunc(matches, func(x, y Match) int { return cmp.Or(cmp.Compare(y.Score, x.Score), x.Index-y.Index) })
	return matches
}

// countAll returns, document after document, how often each term occurs.
func countAll(terms []string, documents []Document) []int32 {
	frequencies := make([]int32, len(documents)*len(terms))
	parallel.Batches(len(documents), func(from, to int) {
		var folded []byte
		add := func(i int, text string, weight int) {
			if mayHave(text, terms) {
				folded = fold(folded[:0], text)
				for t, term := range terms {
					frequencies[i*len(terms)+t] += int32(weight * count(folded, term))
				}
			}
		}
		for i := from; i < to; i++ {
			add(i, documents[i].Title, titleWeight)
			add(i, documents[i].Body, 1)
		}
	})
	return frequencies
}

func (d Document) length() int { return len(d.Title) + len(d.Body) }

// count returns how many of folded's words have that stem.
func count(folded []byte, term string) int {
	n := 0
	for at := 0; at < len(folded); {
		i := bytes.Index(folded[at:], []byte(term))
		if i < 0 {
			break
		}
		start, end := at+i, len(folded)
		if space := bytes.IndexByte(folded[start:], ' '); space >= 0 {
			end = start + space
		}
		if (start == 0 || folded[start-1] == ' ') && stem(string(folded[start:end])) == term {
			n++
		}
		at = end
	}
	return n
}
