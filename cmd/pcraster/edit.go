package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
	"pcraster/cluster"
	"pcraster/cmd/pcraster/internal/flags"
	"pcraster/internal/manual"
)

const editGroup = "Changing classes"

// editFlags are those that 'signatures edit' and 'classes edit' share.
func editFlags() flags.List {
	return flags.Group(editGroup,
		flags.Text("merge", "LIST", "Merge these classes into the first of them, such as 3,4.").Repeated().AsCommon(),
		flags.Text("delete", "LIST", "Delete these classes, such as 9-12.").Repeated().AsCommon(),
		flags.Reads("remap", "Renumber by this file's lines of 'old : new'. Classes with one new id merge, and -9999 deletes.",
			manual.Lines),
		flags.Text("name", "ID=TEXT", "Name a class, such as 3=Forest.").Repeated().AsCommon(),
		flags.Text("colour", "ID=COLOUR", "Colour a class, such as 3=#228b22 or 3=green.").WithAlias("color").Repeated(),
		flags.Toggle("renumber", "After the other changes, number the classes from 1."),
	)
}

// parseIDs reads a list such as "2,4-6". A map from elsewhere may have a class 0, which can stand in it alone.
func parseIDs(text string) (ids []int, err error) {
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "0" {
			ids = append(ids, 0)
			continue
		}
		list, err := bands.ParseNumbers(item)
		if err != nil {
			return nil, err
		}
		some, err := list.Expand(cluster.MaxID, "class")
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(ids, func(id int) bool { return slices.Contains(some, id) }); i >= 0 {
			return nil, fmt.Errorf("class %d is listed twice", ids[i])
		}
		ids = append(ids, some...)
	}
	return ids, nil
}

func readEdit(o *flags.Reader) cluster.Edit {
	e := cluster.Edit{Renumber: o.Bool("renumber"), Names: map[int]string{}, Colours: map[int]cluster.Colour{}}
	move := func(to func(ids []int) int) func(string) error {
		return func(value string) error {
			ids, err := parseIDs(value)
			for i := 0; i < len(ids) && err == nil; i++ {
				err = e.Move(ids[i], to(ids))
			}
			return err
		}
	}
	assign := func(set func(id int, value string) error) func(string) error {
		return func(text string) error {
			left, value, _ := strings.Cut(text, "=")
			id, err := strconv.Atoi(strings.TrimSpace(left))
			if value = strings.TrimSpace(value); err != nil || value == "" {
				return fmt.Errorf("%q is not ID=VALUE", text)
			}
			return set(id, value)
		}
	}
	o.Each("merge", move(func(ids []int) int { return ids[0] }))
	o.Each("delete", move(func([]int) int { return cluster.Deleted }))
	o.Each("name", assign(func(id int, name string) error { e.Names[id] = name; return nil }))
	o.Each("colour", assign(func(id int, text string) error {
		var colour cluster.Colour
		err := colour.UnmarshalText([]byte(text))
		e.Colours[id] = colour
		return err
	}))
	return e
}
