package report

import "image"

// addOutliers shows where a robust fit set pixels aside, over the first component.
func (l *layout) addOutliers() {
	title := "Set aside as outliers: " + percent(l.Model.Robust.Share())
	caption := "The orange pixels are scored, but are left out of the statistics. Rare covers count as outliers too."
	l.Outliers = pictured(title, caption, func() image.Image {
		scores := l.Scores[0].Pictures[0]
		img := grey(scores, spreadOf(scores).within(stretchTail), 63)
		img.Palette = append(img.Palette, vermilion)
		for i, kept := range l.Kept.Values {
			if kept == 0 {
				img.Pix[i] = uint8(len(img.Palette) - 1)
			}
		}
		return img
	})
}
