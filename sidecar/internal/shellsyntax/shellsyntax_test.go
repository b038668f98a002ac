package shellsyntax

import (
	"strings"
	"testing"
)

func TestOnlyDeepNestingIsRefused(t *testing.T) {
	const many = 20_000
	for _, level := range [][2]string{{"echo $(", ")"}, {"{ ", "; }"}, {"if true; then ", "; fi"}} {
		for depth, refused := range map[int]bool{100: false, many: true} {
			if _, err := Parse(strings.Repeat(level[0], depth) + "true" + strings.Repeat(level[1], depth)); (err != nil) != refused {
				t.Errorf("%d times %q: %v", depth, level[0], err)
			}
		}
	}
	for _, long := range []string{"cat <<'E'\n" + strings.Repeat("f(\n", many) + "E", strings.Repeat("true && ", many) + "true", strings.Repeat("cat | ", many) + "cat"} {
		if _, err := Parse(long); err != nil {
			t.Errorf("%.20q: %v", long, err)
		}
	}
}
