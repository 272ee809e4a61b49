# A till: a write that the API cannot deduplicate, one that takes an idempotency key, and an update.
version: 1
spec: openapi.yaml
tools:
  read_till:
    description: Look up charges.
    actions:
      list: GET /charges
      get:
        operation: GET /charges/{id}
        arguments: {"path:id": {name: id}}
  write_till:
    description: Move money.
    actions:
      charge: {operation: POST /charges, effect: create}
      payout: {operation: POST /payouts, effect: create}
      update_tab: PATCH /tabs/{tab}
  delete_till:
    description: Void charges.
    actions:
      void:
        operation: DELETE /charges/{id}
        arguments: {"path:id": {name: id}}
