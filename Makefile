export CGO_ENABLED := 1

LINTER := build/tools/golangci-lint
LINTER_MODULE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
# The packages that must build without GDAL.
PURE := ./accuracy ./classmap ./bands/... ./note ./cluster/... ./stats ./transform/... ./report ./raster/pixel ./raster/focal ./raster/internal/fill ./raster/internal/ordered ./raster/internal/composite ./internal/kernel ./internal/lzw ./internal/linalg ./internal/textfile ./internal/fileset ./internal/sidefile ./internal/choice ./internal/lists ./raster/output/internal/...
CONDA ?= micromamba
GDAL_PYTHON ?= /usr/bin/python3
PEER := build/peer/bin/python
# The licences of the code and fonts in the binary. They are gathered as it is built, since `sudo make install` may lack Go.
NOTICES := bin/third-party-notices.txt

.PHONY: build demo test test-variants lint generate bench bench-race bench-survey bench-scale bench-classes scenes gdal clean bench-products fuzz
.PHONY: bench-batch check-slurm check-kubernetes

build: gdal
	go build -o bin/pcraster ./cmd/pcraster
	scripts/gather-notices >$(NOTICES).new && mv -f $(NOTICES).new $(NOTICES)

demo: build
	@mkdir -p demo
	go run ./internal/synthetic/makescene demo/synthetic-scene.tif
	go run ./internal/synthetic/makedemo demo
	bin/pcraster --components 4 --classes 10 --report demo/report.html --overwrite demo/synthetic-landsat.tar demo/components.tif

# The pictures of the tutorial and the README, from the tutorial's own commands.
pictures: gdal
	go test ./cmd/pcraster -count=1 -run '^TestTutorial$$' -redraw

# Every case of internal/stress, with ROUNDS random trials each. As root it also fills a small tmpfs. It needs 5 GB of disk.
SEED ?= 1
ROUNDS ?= 6
.PHONY: stress
stress: gdal
	@scripts/ensure-tools strace:strace gdal_translate:gdal-bin
	go test ./internal/stress -count=1 -timeout 2h -seed $(SEED) -rounds $(ROUNDS)

# The slowest package goes first, so that no core idles at the end.
test: gdal
	go test ./pipeline ./...

# The same tests under the race detector, on the Go twins of the kernels, and on AVX2 alone.
test-variants: gdal
	go test -race -timeout 30m ./...
	go test -tags purego ./...
	GODEBUG=cpu.avx512f=off go test -count=1 ./internal/linalg ./stats ./pipeline

# As much of that as CI has time for: all the parts, and of the whole jobs those that test threads or every method.
PARTS = $(filter-out pcraster/pipeline pcraster/cmd/pcraster pcraster/internal/stress,$(shell go list ./...))
JOBS := -run 'Threads|Cancelling|Once|Across|EveryMethod|Property|ChangeFinds|Median' ./pipeline
.PHONY: test-variants-quick
test-variants-quick: gdal
	go test -race $(PARTS)
	go test -race $(JOBS)
	go test -tags purego $(PURE)
	go test -tags purego $(JOBS)
	GODEBUG=cpu.avx512f=off go test -count=1 ./internal/linalg ./stats
	GODEBUG=cpu.avx512f=off go test -count=1 $(JOBS)

.PHONY: test-latest-gdal test-arm64 test-arm64-gdal bench-arm64 bench-serial

# The newest GDAL that conda-forge has with these drivers. LATEST_GDAL may name an environment that exists.
LATEST_GDAL ?= build/latest-gdal
LATEST_GDAL_PACKAGES ?= libgdal-core libgdal-jp2openjpeg libgdal-netcdf libgdal-hdf4 libgdal-hdf5
test-latest-gdal: gdal $(LATEST_GDAL)/bin/gdal-config
	scripts/test-on-conda-gdal $(LATEST_GDAL)

$(LATEST_GDAL)/bin/gdal-config:
	$(CONDA) create -y -q -p "$(abspath $(LATEST_GDAL))" -c conda-forge $(LATEST_GDAL_PACKAGES)

# Go fuses multiplies with adds on arm64, so the same source rounds differently there.
test-arm64:
	@scripts/ensure-tools qemu-aarch64:qemu-user
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go test -exec qemu-aarch64 $(PURE)

# The program itself for arm64, and the tests of its jobs. It downloads Debian's arm64 GDAL, and takes many minutes.
test-arm64-gdal:
	scripts/test-on-arm64 build/arm64 -timeout 2h ./raster/... ./pipeline/...

bench-arm64:
	bench/kernels/count

bench-serial: scenes
	bench/serial/measure build/scenes/multi-deflate.tif

lint: gdal $(LINTER)
	@unformatted=$$(gofmt -l $$(git ls-files -co --exclude-standard '*.go')); [ -z "$$unformatted" ] || { echo "gofmt: $$unformatted"; exit 1; }
	go vet ./...
	CGO_ENABLED=0 go build $(PURE)
	CGO_ENABLED=0 GOARCH=arm64 go vet ./internal/kernel
	$(LINTER) run
	cd internal/kernel/gen && go vet ./... && ../../../$(LINTER) run

.PHONY: pictures check-python check-qgis bench-report

# Needs Debian's python3-rasterio, python3-xarray and python3-netcdf4.
check-python: build
	$(GDAL_PYTHON) -B scripts/check-python.py bin/pcraster

# Needs Debian's python3-qgis and qgis-providers, or the Python of another QGIS.
QGIS_PYTHON ?= /usr/bin/python3
check-qgis: build qgis-plugin
	go build -o build/tools/makescene ./internal/synthetic/makescene
	rm -rf build/qgis
	$(QGIS_PYTHON) -B deploy/qgis/tests/run.py bin/pcraster build/tools/makescene build/pcraster_toolbox.zip build/qgis

generate:
	go generate ./internal/kernel

# Needs 4 GB of disk, and micromamba (or CONDA=conda) for the baseline's Python.
scenes: gdal $(PEER)
	go build -o build/tools/makescene ./internal/synthetic/makescene
	$(PEER) bench/scenes.py build/tools/makescene build/scenes

bench: bench-race bench-survey

bench-race: build scenes
	$(PEER) bench/race.py bin/pcraster build/scenes

bench-report: build scenes
	$(PEER) bench/report.py bin/pcraster build/scenes

# Also needs GDAL's programs, and 7 GB more of disk. ROWS chooses some by pattern, as in ROWS='to-*'.
bench-survey: build scenes
	go build -o build/tools/api ./bench/api
	set -f; $(PEER) bench/survey.py bin/pcraster build/tools/api build/scenes build/cases $(ROWS)

bench-scale: build scenes
	$(PEER) bench/scale.py bin/pcraster build/scenes

# Needs 10 GB of disk.
bench-batch: build $(PEER)
	go build -o build/tools/makescene ./internal/synthetic/makescene
	$(PEER) bench/chips.py bin/pcraster build/tools/makescene build/chips

# Needs root. It installs Debian's Slurm, and runs one on loopback for the length of the check.
check-slurm: build
	go build -o build/tools/makescene ./internal/synthetic/makescene
	deploy/slurm/check bin/pcraster build/tools/makescene

# A module of its own, so that users never download Kubernetes.
check-kubernetes: build
	cd deploy/kubernetes && PCRASTER="$(CURDIR)/bin/pcraster" go test -count=1 .

# Also needs Debian's grass-core, python3-sklearn and python3-gdal. SCENE is the input to judge the quality on.
SCENE ?= build/scenes/landscape.tif
bench-classes: build scenes
	build/tools/makescene build/scenes/landscape.tif
	/usr/bin/python3 bench/classes.py quality bin/pcraster 12 $(SCENE)
	bin/pcraster --quiet --overwrite --components 3 build/scenes/multi-raw.tif build/scenes/components.tif
	/usr/bin/python3 bench/classes.py speed bin/pcraster build/scenes/components.tif $(PEER)

# Needs Debian's grass-core, and 15 GB more of disk. ROWS chooses some by pattern, as in ROWS='train*'.
.PHONY: bench-features bench-spatial
bench-features: build scenes
	go build -o build/tools/api ./bench/api
	set -f; PYTHONPATH=bench $(PEER) -B -m features bin/pcraster build/tools/api build/scenes build/features $(ROWS)

# INDIAN_PINES may name a folder with that scene and its splits.
bench-spatial: build scenes
	$(PEER) -B bench/quality/cleaning.py bin/pcraster
	PYTHONPATH=bench $(PEER) -B bench/quality/spatial.py profile bin/pcraster build/scenes/multi-raw.tif
	$(if $(INDIAN_PINES),PYTHONPATH=bench $(PEER) -B bench/quality/spatial.py accuracy bin/pcraster $(INDIAN_PINES))

include install.mk

# Needs 8 GB of disk, some minutes, and the Python bindings of the GDAL that pcraster links.
bench-products: build
	$(GDAL_PYTHON) bench/make_products.py build/products
	$(GDAL_PYTHON) bench/products.py bin/pcraster build/products

# Every fuzz function, for longer than the seeds that `make test` runs. FUZZ chooses some by a pattern.
FUZZ ?= Fuzz
FUZZTIME ?= 30s
fuzz: gdal
	@grep -rE --include='*_test.go' -o '^func Fuzz\w+' . | grep -E '$(FUZZ)' | sort | while IFS=': ' read -r file _ name; do \
		echo "$$name in $${file%/*}"; go test "$${file%/*}" -run '^$$' \
			-fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x || exit 1; \
	done

gdal:
	@scripts/ensure-gdal

clean:
	rm -rf bin build demo

$(LINTER):
	GOBIN="$(CURDIR)/build/tools" go install $(LINTER_MODULE)

$(PEER):
	$(CONDA) create -y -q -p "$(CURDIR)/build/peer" -c conda-forge python numpy netcdf4 rasterio threadpoolctl scikit-learn \
		scikit-image spectral zarr gdal libgdal-jp2openjpeg libgdal-netcdf
