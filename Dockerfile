FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built

# It has a shell, which GitLab and the fleet's Job need. Add the login plug-in that your kubeconfig names.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /built/bin/holdshort /usr/local/bin/
COPY deploy/ci/gate /usr/local/bin/holdshort-gate
RUN useradd --uid 65532 --create-home holdshort
USER 65532
WORKDIR /home/holdshort
ENTRYPOINT ["holdshort"]
