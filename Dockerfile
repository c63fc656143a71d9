# Both bases must be the same Debian release, since the binary links that release's GDAL.
ARG BUILD_BASE=golang:1.26-bookworm
ARG BASE=debian:bookworm-slim

FROM ${BUILD_BASE} AS build
WORKDIR /src
COPY scripts/ensure-gdal scripts/
RUN scripts/ensure-gdal
# The name of the run-time package changes with each release of GDAL.
RUN dpkg-query --show --showformat='${Depends}' libgdal-dev | grep -oE 'libgdal[0-9]+\w*' >/gdal-package
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=1 go build -trimpath -ldflags='-s -w' -o /pcraster ./cmd/pcraster
RUN scripts/gather-notices >/third-party-notices.txt

FROM ${BASE}
COPY --from=build /gdal-package /tmp/
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates $(cat /tmp/gdal-package) \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /tmp/gdal-package
COPY --from=build /pcraster /usr/local/bin/
COPY --from=build /third-party-notices.txt /usr/local/share/doc/pcraster/
# A number, so that Kubernetes can tell that it is not root. Nothing depends on which.
USER 65532:65532
WORKDIR /data
# No shell in between: pcraster gets SIGTERM itself.
ENTRYPOINT ["/usr/local/bin/pcraster"]
CMD ["--help"]
