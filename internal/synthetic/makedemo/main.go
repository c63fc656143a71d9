// Command makedemo writes the synthetic files of the tutorial.
package main

import (
	"log"
	"os"

	"pcraster/internal/synthetic"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: makedemo FOLDER")
	}
	if err := synthetic.WriteDemo(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
