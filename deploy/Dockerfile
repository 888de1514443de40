# From the project's root: docker build -f deploy/Dockerfile -t pgsolo .
FROM debian:12-slim AS build
COPY CMakeLists.txt CMakePresets.json README.md /src/
COPY cmake /src/cmake
COPY deploy /src/deploy
COPY docs /src/docs
COPY include /src/include
COPY src /src/src
RUN /src/deploy/package

FROM debian:12-slim
COPY --from=build /src/build/release/pgsolo_*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/pgsolo_*.deb \
 && rm -rf /tmp/pgsolo_*.deb /var/lib/apt/lists/*
USER nobody
ENTRYPOINT ["pgsolo"]
