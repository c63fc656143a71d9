package product

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"pcraster/internal/lists"
)

// field is one value of a manifest.
type field struct {
	group, key, value string
	// index is the band that the field or an element round it is marked with, or "".
	index string
	// record numbers the XML element that holds the field, so that its siblings can be found.
	record int
}

// fields are a manifest's values, whatever its syntax.
type fields []field

// get returns the first value of any of the keys in a group; "" stands for any group.
func (list fields) get(group string, keys ...string) string {
	for _, f := range list {
		if (group == "" || f.group == group) && slices.Contains(keys, f.key) {
			return f.value
		}
	}
	return ""
}

// records returns the fields of each XML element of that name.
func (list fields) records(group string) []fields {
	inGroup := lists.Filter(list, func(f field) bool { return f.group == group })
	return lists.Group(inGroup, func(f field) int { return f.record })
}

// number returns the value of a key in any group, or fallback if there is none.
func (list fields) number(key string, fallback float64) (float64, error) {
	if text := list.get("", key); text != "" {
		return parseFactor(key, text)
	}
	return fallback, nil
}

func readFields(folder fs.FS, name string) (fields, error) {
	text, err := readManifest(folder, name)
	if err != nil {
		return nil, err
	}
	switch text = strings.Trim(text, "\x00 \t\r\n"); {
	case text == "":
		return nil, errors.New("it is empty")
	case text[0] == '<':
		return parseXML(text)
	case text[0] == '{':
		return parseJSON(text)
	}
	return parseODL(text)
}

// parseODL reads lines of KEY = VALUE within GROUP and END_GROUP.
func parseODL(text string) (list fields, err error) {
	groups := []string{""}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		key, value, isPair := strings.Cut(line, "=")
		key, value = strings.ToUpper(strings.TrimSpace(key)), strings.Trim(strings.TrimSpace(value), `"`)
		switch {
		case !isPair:
		case key == "GROUP":
			groups = append(groups, strings.ToUpper(value))
		case key == "END_GROUP" && len(groups) > 1:
			groups = groups[:len(groups)-1]
		default:
			list = append(list, field{group: groups[len(groups)-1], key: key, value: value})
		}
	}
	if len(groups) > 1 {
		return nil, fmt.Errorf("it is cut short: the group %s never ends", groups[len(groups)-1])
	}
	return list, nil
}

// parseXML gives an attribute as a sibling of its element, with the key ELEMENT@ATTRIBUTE.
func parseXML(text string) (list fields, err error) {
	decoder, open := xml.NewDecoder(strings.NewReader(text)), fields{{}}
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	records := []int{0} // of the open elements
	for count := 1; ; count++ {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return list, nil
		} else if err != nil {
			return nil, fmt.Errorf("it is cut short or damaged: %w", err)
		}
		switch inner := &open[len(open)-1]; t := token.(type) {
		case xml.StartElement:
			f := field{group: inner.key, key: t.Name.Local, index: inner.index, record: records[len(records)-1]}
			for _, a := range t.Attr {
				if a.Name.Local == "band_id" || a.Name.Local == "bandId" {
					f.index = a.Value
				}
				list = append(list, field{group: f.group, key: f.key + "@" + a.Name.Local, value: a.Value, record: f.record})
			}
			open, records = append(open, f), append(records, count)
		case xml.CharData:
			if value := strings.TrimSpace(string(t)); value != "" {
				inner.value = value
			}
		case xml.EndElement:
			list, open, records = append(list, *inner), open[:len(open)-1], records[:len(records)-1]
		}
	}
}

// parseJSON reads an object of one file, of groups, of values.
func parseJSON(text string) (list fields, err error) {
	var files map[string]map[string]map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &files); err != nil {
		return nil, fmt.Errorf("it is cut short or damaged: %w", err)
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for _, group := range slices.Sorted(maps.Keys(files[file])) {
			for key, raw := range files[file][group] {
				f := field{group: group, key: key}
				if json.Unmarshal(raw, &f.value) != nil {
					f.value = string(raw)
				}
				list = append(list, f)
			}
		}
	}
	return list, nil
}
