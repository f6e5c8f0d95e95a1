# The demo's server. From the repository's root: docker build --file deploy/Dockerfile --tag capsules-server .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package capsules --no-default-features --features server,agones

FROM debian:bookworm-slim
COPY --from=build /source/target/release/capsules /usr/local/bin/
USER 10000:10000
EXPOSE 7979/udp
# With no shell in between, SIGTERM reaches the server.
ENTRYPOINT ["capsules"]
CMD ["server"]
