version: 1
spec: openapi.yaml
tools:
  read_orders:
    aliases: [orders]
    not_for: {write_orders: placing an order, delete_orders: undoing one}
    actions:
      get:
        operation: GET /orders/{id}
        aliases: [fetch]
        arguments: {id: {name: id}}
      list:
        - GET /orders
        - operation: GET /customers/{customer_id}/orders
          aliases: [listCustomerOrders]
      export:
        by: format
        cases: {csv: GET /orders.csv, pdf: GET /orders.pdf}
  write_orders:
    actions:
      create:
        operation: POST /orders
        arguments:
          priority: {default: normal}
          channel: {pin: agent}
          "body:*": {name: extra}
  delete_orders:
    actions:
      delete:
        operation: DELETE /orders/{id}
        aliases: [drop, dropOrder.]
        arguments: {id: {name: id}, force: {pin: false}, tenant: {pin_env: DEPOT_TENANT}}
      refund:
        operation: POST /orders/{id}/refund
        effect: delete
        arguments: {id: {name: id}}
on_demand:
  list_bins: {operation: "GET /sites/{site}/bins", area: bins}
  get_bin:
    operation: GET /sites/{site}/bins/{id}
    area: bins
    aliases: [show_bin]
    arguments: {id: {name: id}}
  remove_bin:
    operation: DELETE /sites/{site}/bins/{id}
    area: bins
    arguments: {id: {name: id}}
  download_stock:
    by: format
    cases: {csv: GET /stock.csv, pdf: GET /stock.pdf}
  arrange_handover: POST /handovers
