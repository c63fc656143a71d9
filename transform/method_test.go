package transform

import "testing"

func TestEveryMethodHasItsOwnNamesAndAFit(t *testing.T) {
	seen := map[string]bool{"": true}
	for _, m := range Methods {
		if seen[m.Prefix()] || seen[m.Title()] || m.traits().fit == nil || m.traits().check == nil || m.traits().method != m {
			t.Errorf("the row of %s is %+v", m, m.traits())
		}
		seen[m.Prefix()], seen[m.Title()] = true, true
	}
	if got := Method("").Name(2); got != "PC2" {
		t.Errorf("the default method names a component %s", got)
	}
}
