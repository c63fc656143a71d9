package choice

import "testing"

func TestParse(t *testing.T) {
	list := List[string]{"red", "green", "blue"}
	if got, err := list.Parse("GrEEn"); got != "green" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for count, want := range map[int]string{2: `"" is neither red nor green`, 3: `"" is not red, green or blue`} {
		if _, err := list[:count].Parse(""); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
