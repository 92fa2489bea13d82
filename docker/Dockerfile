# From the root of the repository: docker build -f docker/Dockerfile -t vicinity .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN scripts/package /packages

FROM ${BASE}
COPY --from=build /packages/libvicinity1_*.deb /packages/vicinity_*.deb /tmp/packages/
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin vicinity \
 && apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends /tmp/packages/*.deb \
 && apt-get clean && rm -rf /tmp/packages /var/lib/apt/lists/* \
 && install -d -o vicinity -g vicinity -m 700 /world \
 && install -d -o vicinity -g vicinity -m 750 /run/vicinity

USER 10001:10001
VOLUME ["/world", "/run/vicinity"]
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
  CMD ["vicinity", "--address", "unix:/run/vicinity/socket", "status"]
# Arguments of the container are further options.
ENTRYPOINT ["vicinityd", "--world", "/world", "--listen", "unix:/run/vicinity/socket", "--listen-group"]
