package lists

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestNoFunctionChangesItsArgument(t *testing.T) {
	original := []string{"b", "", "a", "b"}
	items := slices.Clone(original)
	for name, lists := range map[string][2][]string{
		"Map":      {Map(items, strings.ToUpper), {"B", "", "A", "B"}},
		"Without":  {Without(items, []string{"b"}), {"", "a"}},
		"Union":    {Union(items, []string{"c", "a"}), {"b", "", "a", "c"}},
		"Distinct": {Distinct(items), {"a", "b"}},
	} {
		if got, want := lists[0], lists[1]; !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
	if !slices.Equal(items, original) {
		t.Errorf("the argument became %q", items)
	}
}

func TestNothingMapsToAnEmptyListInJSON(t *testing.T) {
	if got, err := json.Marshal(Map(nil, strings.ToUpper)); string(got) != "[]" {
		t.Errorf("got %s, %v", got, err)
	}
}
