package discover

import "pcraster/internal/vfs"

// Scenes groups the names of a mosaic into those of each scene. A name is one scene, except that the loose band files
// of a product go together, and that a folder which is given alone stands for a scene in each of its rasters.
func Scenes(names []string) (scenes [][]string, err error) {
	if len(names) == 1 {
		found, err := Expand(names)
		if err != nil || len(found.Entries) == 1 {
			return [][]string{names}, err
		}
		names = nil
		for _, e := range found.Entries {
			names = append(names, e.Name)
		}
	}
	places := map[string]int{}
	for _, name := range names {
		e := newEntry(vfs.FolderOf(name))
		scene := e.ByName.Scene
		if at, known := places[scene]; known && scene != "" && !e.IsProduct {
			scenes[at] = append(scenes[at], name)
			continue
		}
		if !e.IsProduct {
			places[scene] = len(scenes)
		}
		scenes = append(scenes, []string{name})
	}
	return scenes, nil
}
