# yaml-language-server: $schema=../../schema/map.schema.json
version: 1
spec: openapi.yaml
instructions: Amounts are in cents. Cancelling an order does not refund its charge.

tools:
  read_orders:
    description: Find orders, read their details and history, and track their parcels.
    not_for: {write_orders: changing an order, read_billing: charges and invoices}
    returns: orders, events or shipments
    actions:
      get: GET /orders/{id}
      list: [GET /orders, "GET /customers/{id}/orders"]
      search: GET /orders/search
      list_events: GET /orders/{id}/events
      list_shipments: GET /shipments
      track_shipment: GET /shipments/{id}

  write_orders:
    description: Place an order, change it, take payment for it, or ship it.
    not_for: {delete_or_refund: "cancelling, refunding or removing an item"}
    returns: the order, charge or shipment
    actions:
      create: POST /orders
      update: PATCH /orders/{id}
      add_item: POST /orders/{id}/items
      set_item_quantity: PATCH /orders/{id}/items/{item_id}
      charge: POST /charges
      ship: POST /shipments

  read_billing:
    description: Look up card charges and invoices.
    not_for: {write_orders: taking a payment, delete_or_refund: refunds}
    returns: charges, invoices or an invoice's file
    actions:
      get_charge: GET /charges/{id}
      list_charges: GET /charges
      list_invoices: GET /invoices
      download_invoice:
        by: format
        cases:
          csv: GET /invoices/{id}.csv
          pdf: GET /invoices/{id}.pdf

  read_customers:
    description: Find customers and read their contact details.
    not_for: {read_orders: what a customer bought}
    returns: customers
    actions:
      get: GET /customers/{id}
      list: GET /customers
      search: GET /customers/search

  write_customers:
    description: Register a customer, or change their details.
    not_for: {write_orders: the address of one order}
    returns: the customer
    actions:
      create: POST /customers
      update: PATCH /customers/{id}

  read_products:
    description: Find products with their price and stock.
    not_for: {write_products: changing a price or the stock}
    returns: products
    actions:
      get: GET /products/{id}
      list: GET /products
      search: GET /products/search

  write_products:
    description: Add a product, change it, or set its stock.
    not_for: {write_orders: adding a product to an order}
    returns: the product
    actions:
      create: POST /products
      update: PATCH /products/{id}
      set_stock: PUT /products/{id}/stock

  # All that cannot be undone is in one tool, so a host can ask before each call of it.
  delete_or_refund:
    description: Cancel an order, refund a charge, or delete a record for good.
    not_for: {write_orders: changing a quantity}
    returns: the order or charge, or a confirmation
    actions:
      cancel_order:
        operation: POST /orders/{id}/cancel
        effect: delete
        # Calling back a parcel is for the warehouse staff to decide.
        arguments: {"query:force": {pin: false}}
      remove_order_item: DELETE /orders/{id}/items/{item_id}
      refund_charge:
        operation: POST /charges/{id}/refund
        effect: delete
      delete_customer: DELETE /customers/{id}
      delete_product: DELETE /products/{id}
