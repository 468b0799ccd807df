FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
COPY packaging/notices packaging/
RUN packaging/notices >/THIRD-PARTY-NOTICES
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /rowdock \
      -ldflags "-s -w -X github.com/rowdock/rowdock/internal/cli.release=$VERSION" ./cmd/rowdock \
    && mkdir -p /folders/data && mkdir -m 1777 /folders/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /folders /
COPY --from=build /rowdock /usr/bin/rowdock
COPY --from=build /THIRD-PARTY-NOTICES /usr/share/doc/rowdock/
COPY LICENSE /usr/share/doc/rowdock/
USER 65532:65532
# Mount a volume here. There is no VOLUME and no --state on purpose: without
# them the server can tell that nothing is mounted, and then refuses to defer.
WORKDIR /data
EXPOSE 8470
ENTRYPOINT ["/usr/bin/rowdock"]
CMD ["serve", "--listen", "0.0.0.0:8470"]
