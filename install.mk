# Installing and packaging; see docs/install.md.

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share
ZSH_FUNCTIONS = zsh/site-functions
PROGRAM = $(DESTDIR)$(PREFIX)/bin/pcraster
MAN_PAGE = $(SHARE)/man/man1/pcraster.1
BASH_FILE = $(SHARE)/bash-completion/completions/pcraster
ZSH_FILE = $(SHARE)/$(ZSH_FUNCTIONS)/_pcraster
FISH_FILE = $(SHARE)/fish/vendor_completions.d/pcraster.fish
DOCS = $(SHARE)/doc/pcraster
# QGIS looks here under the prefix that it was itself installed in, which for the Debian package is ours.
QGIS_PLUGIN = $(SHARE)/qgis/python/plugins/pcraster_toolbox

.PHONY: install uninstall package qgis-plugin check-image check-image-arm64

# sudo's PATH often lacks Go, so after `make`, `sudo make install` takes the binary as it is.
install: $(if $(shell command -v go),build,bin/pcraster $(NOTICES))
	umask 022 && for file in "$(PROGRAM)" "$(MAN_PAGE)" "$(BASH_FILE)" "$(ZSH_FILE)" "$(FISH_FILE)" "$(DOCS)/docs/pictures/."; do mkdir -p "$${file%/*}" || exit; done
	install -m 755 bin/pcraster "$(PROGRAM)"
	umask 022 && bin/pcraster man-page >"$(MAN_PAGE)"
	umask 022 && bin/pcraster completion bash >"$(BASH_FILE)"
	umask 022 && bin/pcraster completion zsh >"$(ZSH_FILE)"
	umask 022 && bin/pcraster completion fish >"$(FISH_FILE)"
	install -m 644 README.md CHANGELOG.md $(NOTICES) "$(DOCS)"
	install -m 644 docs/*.* "$(DOCS)/docs"
	install -m 644 docs/pictures/* "$(DOCS)/docs/pictures"
	umask 022 && mkdir -p "$(QGIS_PLUGIN)"
	install -m 644 deploy/qgis/pcraster_toolbox/*.* "$(QGIS_PLUGIN)"

bin/pcraster $(NOTICES):
	@echo "Go is not on the PATH. Run make first, as a user who has it." >&2; exit 1

uninstall:
	rm -f "$(PROGRAM)" "$(MAN_PAGE)" "$(BASH_FILE)" "$(ZSH_FILE)" "$(FISH_FILE)"
	rm -rf "$(DOCS)" "$(QGIS_PLUGIN)"

# For QGIS's "Install from ZIP".
qgis-plugin:
	mkdir -p build
	python3 -c 'import shutil; shutil.make_archive("build/pcraster_toolbox", "zip", "deploy/qgis", "pcraster_toolbox")'

package:
	@scripts/ensure-tools dpkg-shlibdeps:dpkg-dev
	rm -rf build/deb
	$(MAKE) install GOFLAGS="$$(go env GOFLAGS) -trimpath" DESTDIR=build/deb PREFIX=/usr ZSH_FUNCTIONS=zsh/vendor-completions
	scripts/make-deb build/deb build

check-image: build
	scripts/check-image

# On another processor, the image runs under qemu-user.
check-image-arm64: build
	scripts/check-image arm64
