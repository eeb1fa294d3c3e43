# From the top of the checkout: docker build -f deploy/Dockerfile -t cardex .
FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin cardex

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 10001 -g 10001 /data
COPY --from=build /source/target/release/cardex /usr/local/bin/cardex
USER 10001:10001
WORKDIR /data
ENV HOME=/data CARDEX_STORAGE_DATA=/data/cardex-data CARDEX_SERVER_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["cardex"]
CMD ["serve"]
