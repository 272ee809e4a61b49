# Checks of the conformance suite that a server of an API's tools cannot pass.
server:
  # Not testable: each calls a diagnostic tool that only the suite's own server lists.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # The server declares neither prompts nor resources, so it has no such lists to cache.
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints
