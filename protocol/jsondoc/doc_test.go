package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *Doc {
	t.Helper()
	doc, err := ParseWithComments([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return doc
}

func TestEditsKeepTheRest(t *testing.T) {
	for _, c := range []struct {
		text string
		edit func(*Doc) error
		want string
	}{
		{`{"a": 30.0, "big": 12345678901234567890123}`, func(d *Doc) error { return d.Set(30, "a") }, `{"a": 30.0, "big": 12345678901234567890123}`},
		{"\uFEFF{\r\n\t\"a\": []\r\n}", func(d *Doc) error { return d.Append(map[string]int{"b": 1}, "a") }, "\uFEFF{\r\n\t\"a\": [\r\n\t\t{\r\n\t\t\t\"b\": 1\r\n\t\t}\r\n\t]\r\n}"},
		{"{\n  \"h\": [{\"m\": null}]\n}\n", func(d *Doc) error { return d.Append(map[string]string{"n": "<é>"}, "h") }, "{\n  \"h\": [{\"m\": null}, {\"n\": \"<é>\"}]\n}\n"},
		{`{"a":1}`, func(d *Doc) error { return d.Set(2, "b", "c") }, `{"a":1,"b":{"c":2}}`},
		{`{"a": 1, "a": 2}`, func(d *Doc) error { return d.Set(3, "a") }, `{"a": 1, "a": 3}`},
	} {
		doc := mustParse(t, c.text)
		if err := c.edit(doc); err != nil || string(doc.Bytes()) != c.want {
			t.Errorf("got %q, %v\nwant %q", doc.Bytes(), err, c.want)
		}
	}
}

func TestDeleteUndoesSet(t *testing.T) {
	for _, text := range []string{"{}", `{"a": 1}`, "{\n  \"a\": 1 // why\n}\n", "{\n  // first\n  \"a\": [1,],\n}", "{\n  // only\n}"} {
		doc := mustParse(t, text)
		if err := doc.Set([]string{"x"}, "new"); err != nil {
			t.Fatal(err)
		}
		doc = mustParse(t, string(doc.Bytes()))
		if !doc.Delete("new") || string(doc.Bytes()) != text {
			t.Errorf("got %q, want %q", doc.Bytes(), text)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1,\n}": "line 3: invalid JSON: comments and trailing commas", "{\n\"a\": 'x'}": "line 2: invalid JSON",
		"{\n<<<<<<< ours\n": "line 2: conflict markers", "\n" + strings.Repeat("[", 1<<20): "line 2: JSON is nested more than 200", "": "line 1: invalid JSON",
	} {
		_, err := Parse([]byte(text))
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || !strings.HasPrefix(syntax.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", text, err, want)
		}
	}
}

func randomValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(4); {
	case depth == 0 || kind == 0:
		return []any{nil, true, 1, 2.5, "a", "b"}[random.IntN(6)]
	case kind == 1:
		list := make([]any, random.IntN(4))
		for i := range list {
			list[i] = randomValue(random, depth-1)
		}
		return list
	}
	object := map[string]any{}
	for range random.IntN(4) {
		object[string(rune('a'+random.IntN(4)))] = randomValue(random, depth-1)
	}
	return object
}

func TestSetReachesAnyValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		from, _ := json.MarshalIndent(randomValue(random, 3), "", "   ")
		to, _ := json.Marshal(randomValue(random, 3))
		doc := mustParse(t, string(from))
		err := doc.Set(json.RawMessage(to))
		if got := doc.Bytes(); err != nil || !json.Valid(got) || mustParse(t, string(got)).Find().Canonical() != mustParse(t, string(to)).Find().Canonical() {
			t.Fatalf("from %s\nto %s\ngot %s (%v)", from, to, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("\uFEFF{\"a\": [1, {\"b\": 2.50}], /* c */ \"d\": \"\\u00e9\",}")
	for _, seed := range []string{
		` -2.5e3 `, `01`, `1.`, `1e+`, `-`, `"\u12g4"`, `[,]`, `[1 2]`, `{"a"}`, "{ \r\n}", `[[],[ ],{},[[null]] ]`, `[1]/*`,
		"{\n  \"a,[\" : [ 1 , {\"b\\\"}\": \"\\\\\"} ,\tfalse\n],\n  \"\\u0061\": {},\"\xff\":0 }\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		bare := []byte(strings.TrimPrefix(text, bom))
		if _, err := ParseString(text); (err == nil) != json.Valid(bare) && len(text) < MaxDepth {
			t.Fatalf("encoding/json disagrees: %v", err)
		}
		doc, err := ParseWithComments([]byte(text))
		if err != nil {
			return
		}
		if string(doc.Bytes()) != text {
			t.Fatalf("written back as %q", doc.Bytes())
		}
		var compact bytes.Buffer
		if raw := doc.Raw(); !json.Valid(raw) || json.Compact(&compact, bare) == nil && !bytes.Equal(raw, compact.Bytes()) {
			t.Fatalf("compacted as %q", raw)
		}
		for _, key := range doc.Keys() {
			if doc.Set(1, key+"x", "y") == nil && doc.Delete(key) {
				mustParse(t, string(doc.Bytes()))
			}
		}
	})
}
