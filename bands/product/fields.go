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
)

// field is one value of a manifest.
type field struct {
	group, key, value string
	// index is the band that the field or an element round it is marked with, or "".
	index string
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

func parseXML(text string) (list fields, err error) {
	decoder, open := xml.NewDecoder(strings.NewReader(text)), fields{{}}
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return list, nil
		} else if err != nil {
			return nil, fmt.Errorf("it is cut short or damaged: %w", err)
		}
		switch inner := &open[len(open)-1]; t := token.(type) {
		case xml.StartElement:
			f := field{group: inner.key, key: t.Name.Local, index: inner.index}
			for _, a := range t.Attr {
				if a.Name.Local == "band_id" || a.Name.Local == "bandId" {
					f.index = a.Value
				}
			}
			open = append(open, f)
		case xml.CharData:
			if value := strings.TrimSpace(string(t)); value != "" {
				inner.value = value
			}
		case xml.EndElement:
			list, open = append(list, *inner), open[:len(open)-1]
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
