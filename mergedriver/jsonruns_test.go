package mergedriver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/git-evergreen/git-evergreen/mergedriver"
)

func TestLongContainersMergeItemByItem(t *testing.T) {
	for brackets, item := range map[string]string{"[]": `{"id": "c%d", "a": 0, "b": 0}`, "{}": `"c%d": {"a": 0, "b": 0}`} {
		for _, at := range []int{0, 1, 2000, 3998, 3999} {
			version := func(oldNew ...string) []byte {
				items := make([]string, 4000)
				for i := range items {
					items[i] = fmt.Sprintf(item, i)
				}
				items[at] = strings.NewReplacer(oldNew...).Replace(items[at])
				if slices.Contains(oldNew, `"b": 2`) {
					items = slices.Delete(items, 2001, 2002)
				}
				return []byte(brackets[:1] + "\n  " + strings.Join(items, ",\n  ") + "\n" + brackets[1:] + "\n")
			}
			result, err := mergedriver.Merge(mergedriver.Input{
				Path: "evals.json", Base: version(), Ours: version(`"a": 0`, `"a": 1`), Theirs: version(`"b": 0`, `"b": 2`),
			})
			if err != nil || !slices.Equal(result.Merged, version(`"a": 0`, `"a": 1`, `"b": 0`, `"b": 2`)) {
				t.Errorf("%s, item %d: %v, %d conflicts", brackets, at, err, len(result.Conflicts))
			}
		}
	}
}
