package discover

import (
	"regexp"

	"pcraster/internal/lists"
	"pcraster/internal/vfs"
)

// Scenes groups the names of a mosaic into those of each scene. A name is one scene, except that loose band files go
// together, and that a folder which is given alone stands for the rasters, products, archives or folders in it.
func Scenes(names []string) (scenes [][]string, err error) {
	if len(names) == 1 {
		found := &Result{isMosaic: true}
		if err = found.addAll(names); err != nil || len(found.Entries) == 1 {
			return [][]string{names}, err
		}
		names = lists.Map(found.Entries, func(e Entry) string { return e.Name })
	}
	places := map[string]int{}
	for _, name := range names {
		scene := sceneOf(newEntry(vfs.FolderOf(name)))
		if at, known := places[scene]; known && scene != "" {
			scenes[at] = append(scenes[at], name)
			continue
		}
		places[scene] = len(scenes)
		scenes = append(scenes, []string{name})
	}
	return scenes, nil
}

// bandName is how catalogues name a band's file, in a folder for each scene. B2 might be a tile of a map sheet.
var bandName = regexp.MustCompile(`(?i)^(B0\d|B1[0-2]|B8A|coastal|blue|green|red|rededge\d?|nir(0[89])?|swir\d*)\.\w+$`)

// sceneOf returns what the loose files of one scene have in common, or "" for a scene by itself.
func sceneOf(e Entry) string {
	switch {
	case e.IsProduct:
		return ""
	case e.ByName.Scene == "" && (e.ByName.Ancillary || bandName.MatchString(e.Base)):
		return e.Folder.File("") + "/"
	}
	return e.ByName.Scene
}
