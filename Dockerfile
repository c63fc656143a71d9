# Both bases must be the same Debian release, since the binary links that release's GDAL.
ARG BUILD_BASE=golang:1.26-bookworm
ARG BASE=debian:bookworm-slim
# Docker's legacy builder sets no BUILDPLATFORM. Older buildah refuses a bare "linux" in FROM, but ignores it here.
ARG COMPILE_ON=${BUILDPLATFORM:-linux}

# This comes first because older buildah keeps a stage's platform for the images after it.
FROM ${BASE} AS base

# Go cross-compiles, so an image for another processor needs emulation only in the last stage.
FROM --platform=${COMPILE_ON} ${BUILD_BASE} AS build
ARG TARGETARCH
WORKDIR /src
COPY scripts/build-for-image scripts/
RUN scripts/build-for-image prepare ${TARGETARCH}
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN scripts/build-for-image compile ${TARGETARCH}

FROM base
COPY --from=build /gdal-package /tmp/
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates $(cat /tmp/gdal-package) \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* /tmp/gdal-package
COPY --from=build /pcraster /usr/local/bin/
COPY --from=build /third-party-notices.txt /usr/local/share/doc/pcraster/
# The program was linked without the libraries that GDAL needs, so see that it loads.
RUN pcraster --version
# A number, so that Kubernetes can tell that it is not root. Nothing depends on which.
USER 65532:65532
WORKDIR /data
# No shell in between: pcraster gets SIGTERM itself.
ENTRYPOINT ["/usr/local/bin/pcraster"]
CMD ["--help"]
