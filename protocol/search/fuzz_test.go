package search

import "testing"

func FuzzTextFindsItself(f *testing.F) {
	f.Add("Retrying failed uploads in parseHTTPHeader, v1.2")
	f.Add("İstanbul 部署 cafe\u0301 \xff don't")
	f.Fuzz(func(t *testing.T, text string) {
		if terms := Terms(text); len(terms) > 0 && len(Rank(text, []Document{{Body: text}})) != 1 {
			t.Errorf("%q has the terms %q, and does not find itself", text, terms)
		}
	})
}

func FuzzSieveLosesNoMatch(f *testing.F) {
	f.Add("### L-001 · 2026-01-02 · Uploads TIME OUT at 50MB", "uploading 50mb timed")
	f.Add("a long run of plain words, and only then CAFE\u0301", "cafe x")
	f.Add("exactly8timeout", "exactly8timeout")
	f.Fuzz(func(t *testing.T, text, query string) {
		for _, term := range Terms(query + " " + text) {
			if count(fold(nil, text), term) > 0 && !mayHave(text, []string{term}) {
				t.Errorf("%q has %q, and the sieve drops it", text, term)
			}
		}
	})
}
