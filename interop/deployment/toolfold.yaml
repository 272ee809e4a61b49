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
      settle:
        description: Charge, pay out and close a tab.
        inputs: {charge: {type: integer}, payout: {type: integer}, tab: {type: integer}}
        steps:
          charge: {operation: POST /charges, with: {amount: $inputs.charge}}
          payout: {operation: POST /payouts, with: {amount: $inputs.payout}}
          close: {operation: "PATCH /tabs/{tab}", with: {tab: $inputs.tab, state: closed}}
        result: $steps | map_values(.id)
  delete_till:
    description: Void charges.
    actions:
      void:
        operation: DELETE /charges/{id}
        arguments: {"path:id": {name: id}}
