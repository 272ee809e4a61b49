FROM rust:1-trixie AS build
WORKDIR /src
COPY . .
RUN cargo build --profile dist && mkdir /state

FROM gcr.io/distroless/cc-debian13:nonroot
# The MCP registry holds this against the name in server.json.
LABEL io.modelcontextprotocol.server.name="com.example/notes-mcp"
COPY --from=build /src/target/dist/notes-mcp /usr/local/bin/notes-mcp
COPY --from=build --chown=nonroot:nonroot /state /state
# The ledger must outlive the container: mount this volume, or build with --features postgres
# and set a postgres:// address.
VOLUME /state
ENV TOOLFOLD_STATE=/state/ledger.db
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/notes-mcp"]
# Beyond loopback the server needs authentication: set TOOLFOLD_ISSUER and TOOLFOLD_AUDIENCE.
CMD ["--http", "0.0.0.0:8080"]
