openapi: 3.0.3
info:
  title: Shop
  version: "1.0"
  description: Orders, customers, products, payments and shipments of an online shop.
  license: {name: MIT OR Apache-2.0}
servers:
  - url: https://shop.example/v1
security:
  - bearer: []
tags:
  - {name: orders, description: Orders and their line items.}
  - {name: customers, description: The people who place orders.}
  - {name: products, description: The catalogue and its stock.}
  - {name: billing, description: "Charges, refunds and invoices."}
  - {name: shipping, description: Parcels on their way to customers.}

paths:
  /orders:
    get:
      operationId: listOrders
      tags: [orders]
      summary: List orders
      description: Returns the shop's orders, newest first. Filters combine, and each narrows the list further.
      parameters:
        - $ref: "#/components/parameters/OrderStatus"
        - $ref: "#/components/parameters/CreatedAfter"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Orders"}
    post:
      operationId: createOrder
      tags: [orders]
      summary: Create an order
      description: Places an order for a customer and reserves its stock. The order starts as pending and is not charged.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id, items]
              properties:
                customer_id: {type: string, description: The ID of the customer.}
                items:
                  type: array
                  minItems: 1
                  description: The line items of the order.
                  items: {$ref: "#/components/schemas/LineItem"}
                shipping_address: {$ref: "#/components/schemas/Address"}
                note: {type: string, description: Shown to staff only.}
      responses:
        "201": {$ref: "#/components/responses/Order"}
  /orders/search:
    get:
      operationId: searchOrders
      tags: [orders]
      summary: Search orders
      description: Finds orders by words in their number, their note, the customer's name or the names of their products. The best matches come first.
      parameters:
        - $ref: "#/components/parameters/Query"
        - $ref: "#/components/parameters/OrderStatus"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Orders"}
  /orders/{id}:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    get:
      operationId: getOrder
      tags: [orders]
      summary: Get an order
      description: Returns one order with its status, totals, line items and shipping address.
      responses:
        "200": {$ref: "#/components/responses/Order"}
    patch:
      operationId: updateOrder
      tags: [orders]
      summary: Update an order
      description: Changes the shipping address or the note of an order that has not shipped. Fields that are left out keep their values.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                shipping_address: {$ref: "#/components/schemas/Address"}
                note: {type: string, description: Shown to staff only.}
      responses:
        "200": {$ref: "#/components/responses/Order"}
  /orders/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    post:
      operationId: cancelOrder
      tags: [orders]
      summary: Cancel an order
      description: Cancels an order and releases its stock. This cannot be undone, and it does not refund a charge.
      parameters:
        - {name: force, in: query, description: Cancel even if a parcel has left the warehouse., schema: {type: boolean}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                reason: {$ref: "#/components/schemas/Reason"}
      responses:
        "200": {$ref: "#/components/responses/Order"}
  /orders/{id}/events:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    get:
      operationId: listOrderEvents
      tags: [orders]
      summary: List the events of an order
      description: Returns the history of an order, oldest first, with who made each change and when.
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Events"}
  /orders/{id}/items:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    post:
      operationId: addOrderItem
      tags: [orders]
      summary: Add an item to an order
      description: Adds a line item to a pending order and reserves its stock. The order's total is worked out again.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LineItem"}
      responses:
        "201": {$ref: "#/components/responses/Order"}
  /orders/{id}/items/{item_id}:
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - {name: item_id, in: path, required: true, description: The ID of the line item., schema: {type: string}}
    patch:
      operationId: updateOrderItem
      tags: [orders]
      summary: Change the quantity of an item
      description: Sets the quantity of one line item of a pending order. The order's total is worked out again.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [quantity]
              properties:
                quantity: {type: integer, minimum: 1, description: The number of units.}
      responses:
        "200": {$ref: "#/components/responses/Order"}
    delete:
      operationId: removeOrderItem
      tags: [orders]
      summary: Remove an item from an order
      description: Removes one line item from a pending order and releases its stock. The last item cannot be removed.
      responses:
        "200": {$ref: "#/components/responses/Order"}
  /customers/{id}/orders:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
    get:
      operationId: listCustomerOrders
      tags: [orders]
      summary: List the orders of a customer
      description: Returns the orders that one customer placed, newest first. Filters combine, and each narrows the list further.
      parameters:
        - $ref: "#/components/parameters/OrderStatus"
        - $ref: "#/components/parameters/CreatedAfter"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Orders"}

  /customers:
    get:
      operationId: listCustomers
      tags: [customers]
      summary: List customers
      description: Returns the shop's customers, newest first. Give an email address to look one up exactly.
      parameters:
        - {name: email, in: query, description: The email address of the customer., schema: {type: string, format: email}}
        - $ref: "#/components/parameters/CreatedAfter"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Customers"}
    post:
      operationId: createCustomer
      tags: [customers]
      summary: Create a customer
      description: Registers a new customer. No two customers may share an email address.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/CustomerFields"
                - required: [name, email]
      responses:
        "201": {$ref: "#/components/responses/Customer"}
  /customers/search:
    get:
      operationId: searchCustomers
      tags: [customers]
      summary: Search customers
      description: Finds customers by part of their name, email address or phone number. The best matches come first.
      parameters:
        - $ref: "#/components/parameters/Query"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Customers"}
  /customers/{id}:
    parameters:
      - $ref: "#/components/parameters/CustomerId"
    get:
      operationId: getCustomer
      tags: [customers]
      summary: Get a customer
      description: Returns one customer with their contact details and default shipping address.
      responses:
        "200": {$ref: "#/components/responses/Customer"}
    patch:
      operationId: updateCustomer
      tags: [customers]
      summary: Update a customer
      description: Changes a customer's contact details or default shipping address. Fields that are left out keep their values.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CustomerFields"}
      responses:
        "200": {$ref: "#/components/responses/Customer"}
    delete:
      operationId: deleteCustomer
      tags: [customers]
      summary: Delete a customer
      description: Erases a customer's personal data for good. Their past orders stay, without a name.
      responses:
        "204": {description: The customer is gone.}

  /products:
    get:
      operationId: listProducts
      tags: [products]
      summary: List products
      description: Returns the products of the catalogue in the order of their names, with price and stock.
      parameters:
        - {name: category, in: query, description: The category of the product., schema: {type: string}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Products"}
    post:
      operationId: createProduct
      tags: [products]
      summary: Create a product
      description: Adds a product to the catalogue. It starts with no stock, so it cannot be ordered yet.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/ProductFields"
                - required: [name, price]
      responses:
        "201": {$ref: "#/components/responses/Product"}
  /products/search:
    get:
      operationId: searchProducts
      tags: [products]
      summary: Search products
      description: Finds products by words in their name or description. The best matches come first.
      parameters:
        - $ref: "#/components/parameters/Query"
        - {name: category, in: query, description: The category of the product., schema: {type: string}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Products"}
  /products/{id}:
    parameters:
      - $ref: "#/components/parameters/ProductId"
    get:
      operationId: getProduct
      tags: [products]
      summary: Get a product
      description: Returns one product with its description, price, category and the number of units in stock.
      responses:
        "200": {$ref: "#/components/responses/Product"}
    patch:
      operationId: updateProduct
      tags: [products]
      summary: Update a product
      description: Changes a product's name, description, category or price. Orders that are already placed keep the old price.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ProductFields"}
      responses:
        "200": {$ref: "#/components/responses/Product"}
    delete:
      operationId: deleteProduct
      tags: [products]
      summary: Delete a product
      description: Removes a product from the catalogue for good. A product that is in a pending order cannot be deleted.
      responses:
        "204": {description: The product is gone.}
  /products/{id}/stock:
    parameters:
      - $ref: "#/components/parameters/ProductId"
    put:
      operationId: setProductStock
      tags: [products]
      summary: Set the stock of a product
      description: Replaces the number of units in stock, as after a count. Units that orders have reserved are not part of it.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [quantity]
              properties:
                quantity: {type: integer, minimum: 0, description: The number of units.}
      responses:
        "200": {$ref: "#/components/responses/Product"}

  /charges:
    get:
      operationId: listCharges
      tags: [billing]
      summary: List charges
      description: Returns card charges, newest first, both those that succeeded and those that were declined.
      parameters:
        - $ref: "#/components/parameters/OfOrder"
        - $ref: "#/components/parameters/CreatedAfter"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Charges"}
    post:
      operationId: createCharge
      tags: [billing]
      summary: Charge a card
      description: Charges the customer's saved card for an order. The order becomes paid once its whole total is charged.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [order_id, amount]
              properties:
                order_id: {type: string, description: The ID of the order.}
                amount: {$ref: "#/components/schemas/Cents"}
      responses:
        "201": {$ref: "#/components/responses/Charge"}
  /charges/{id}:
    parameters:
      - $ref: "#/components/parameters/ChargeId"
    get:
      operationId: getCharge
      tags: [billing]
      summary: Get a charge
      description: Returns one charge with its amount, how much of it was refunded and, if it was declined, the bank's reason.
      responses:
        "200": {$ref: "#/components/responses/Charge"}
  /charges/{id}/refund:
    parameters:
      - $ref: "#/components/parameters/ChargeId"
    post:
      operationId: refundCharge
      tags: [billing]
      summary: Refund a charge
      description: Pays all or part of a charge back to the card. This cannot be undone.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: {$ref: "#/components/schemas/Cents"}
                reason: {$ref: "#/components/schemas/Reason"}
      responses:
        "200": {$ref: "#/components/responses/Charge"}
  /invoices:
    get:
      operationId: listInvoices
      tags: [billing]
      summary: List invoices
      description: Returns the invoices that were issued for paid orders, newest first.
      parameters:
        - $ref: "#/components/parameters/OfOrder"
        - $ref: "#/components/parameters/CreatedAfter"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Invoices"}
  /invoices/{id}.csv:
    parameters:
      - $ref: "#/components/parameters/InvoiceId"
    get:
      operationId: downloadInvoiceCsv
      tags: [billing]
      summary: Download an invoice as CSV
      description: Returns one invoice as a table for bookkeeping, with a row for each line item and its tax.
      responses:
        "200":
          description: The invoice.
          content: {text/csv: {schema: {type: string}}}
  /invoices/{id}.pdf:
    parameters:
      - $ref: "#/components/parameters/InvoiceId"
    get:
      operationId: downloadInvoicePdf
      tags: [billing]
      summary: Download an invoice as PDF
      description: Returns one invoice as the document that the customer received.
      responses:
        "200":
          description: The invoice.
          content: {application/pdf: {schema: {type: string, format: binary}}}

  /shipments:
    get:
      operationId: listShipments
      tags: [shipping]
      summary: List shipments
      description: Returns shipments, newest first, with their carrier and tracking number.
      parameters:
        - $ref: "#/components/parameters/OfOrder"
        - $ref: "#/components/parameters/CreatedAfter"
        - $ref: "#/components/parameters/CreatedBefore"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200": {$ref: "#/components/responses/Shipments"}
    post:
      operationId: createShipment
      tags: [shipping]
      summary: Ship an order
      description: Buys a label for a paid order and sends the customer its tracking number.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [order_id, service]
              properties:
                order_id: {type: string, description: The ID of the order.}
                service: {type: string, enum: [standard, express, overnight], description: The shipping service.}
      responses:
        "201": {$ref: "#/components/responses/Shipment"}
  /shipments/{id}:
    parameters:
      - {name: id, in: path, required: true, description: The ID of the shipment., schema: {type: string}}
    get:
      operationId: getShipment
      tags: [shipping]
      summary: Get a shipment
      description: Returns one shipment with where the parcel was last seen and when it should arrive.
      responses:
        "200": {$ref: "#/components/responses/Shipment"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}

  parameters:
    OrderId: {name: id, in: path, required: true, description: The ID of the order., schema: {type: string}}
    CustomerId: {name: id, in: path, required: true, description: The ID of the customer., schema: {type: string}}
    ProductId: {name: id, in: path, required: true, description: The ID of the product., schema: {type: string}}
    ChargeId: {name: id, in: path, required: true, description: The ID of the charge., schema: {type: string}}
    InvoiceId: {name: id, in: path, required: true, description: The ID of the invoice., schema: {type: string}}
    OfOrder: {name: order_id, in: query, description: The ID of the order., schema: {type: string}}
    OrderStatus: {name: status, in: query, description: The status of the order., schema: {$ref: "#/components/schemas/OrderStatus"}}
    Query: {name: query, in: query, required: true, description: The words to look for., schema: {type: string}}
    CreatedAfter: {name: created_after, in: query, description: Created after this date., schema: {type: string, format: date}}
    CreatedBefore: {name: created_before, in: query, description: Created before this date., schema: {type: string, format: date}}
    Limit: {name: limit, in: query, description: The most results to return., schema: {type: integer, minimum: 1, maximum: 100}}
    Cursor: {name: cursor, in: query, description: The next_cursor of the previous page., schema: {type: string}}
    IdempotencyKey: {name: Idempotency-Key, in: header, description: Makes a repeat of this request harmless., schema: {type: string}}

  responses:
    Order: {description: The order., content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}}
    Customer: {description: The customer., content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}}
    Product: {description: The product., content: {application/json: {schema: {$ref: "#/components/schemas/Product"}}}}
    Charge: {description: The charge., content: {application/json: {schema: {$ref: "#/components/schemas/Charge"}}}}
    Shipment: {description: The shipment., content: {application/json: {schema: {$ref: "#/components/schemas/Shipment"}}}}
    Orders:
      description: A page of orders.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Order"}}
              next_cursor: {type: string, nullable: true}
    Events:
      description: A page of events.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Event"}}
              next_cursor: {type: string, nullable: true}
    Customers:
      description: A page of customers.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Customer"}}
              next_cursor: {type: string, nullable: true}
    Products:
      description: A page of products.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Product"}}
              next_cursor: {type: string, nullable: true}
    Charges:
      description: A page of charges.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Charge"}}
              next_cursor: {type: string, nullable: true}
    Invoices:
      description: A page of invoices.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Invoice"}}
              next_cursor: {type: string, nullable: true}
    Shipments:
      description: A page of shipments.
      content:
        application/json:
          schema:
            type: object
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Shipment"}}
              next_cursor: {type: string, nullable: true}

  schemas:
    Cents: {type: integer, minimum: 1, description: In cents.}
    OrderStatus: {type: string, enum: [pending, paid, shipped, delivered, cancelled]}
    Reason: {type: string, enum: [customer_request, fraud, out_of_stock, damaged], description: The reason.}
    Address:
      type: object
      description: The shipping address.
      required: [street, city, postal_code, country]
      properties:
        street: {type: string}
        city: {type: string}
        postal_code: {type: string}
        country: {type: string, description: "Two letters, such as NO."}
    LineItem:
      type: object
      required: [product_id, quantity]
      properties:
        id: {type: string, readOnly: true}
        product_id: {type: string, description: The ID of the product.}
        quantity: {type: integer, minimum: 1, description: The number of units.}
    Order:
      type: object
      properties:
        id: {type: string}
        customer_id: {type: string}
        status: {$ref: "#/components/schemas/OrderStatus"}
        items: {type: array, items: {$ref: "#/components/schemas/LineItem"}}
        total: {$ref: "#/components/schemas/Cents"}
        shipping_address: {$ref: "#/components/schemas/Address"}
        note: {type: string}
        created_at: {type: string, format: date-time}
    Event:
      type: object
      properties:
        at: {type: string, format: date-time}
        actor: {type: string}
        change: {type: string}
    CustomerFields:
      type: object
      properties:
        name: {type: string, description: The name of the customer.}
        email: {type: string, format: email, description: The email address of the customer.}
        phone: {type: string, description: With the country code.}
        shipping_address: {$ref: "#/components/schemas/Address"}
    Customer:
      allOf:
        - properties: {id: {type: string}}
        - $ref: "#/components/schemas/CustomerFields"
    ProductFields:
      type: object
      properties:
        name: {type: string, description: The name of the product.}
        description: {type: string, description: The description of the product.}
        category: {type: string, description: The category of the product.}
        price: {$ref: "#/components/schemas/Cents"}
    Product:
      allOf:
        - properties: {id: {type: string}, stock: {type: integer}}
        - $ref: "#/components/schemas/ProductFields"
    Charge:
      type: object
      properties:
        id: {type: string}
        order_id: {type: string}
        amount: {$ref: "#/components/schemas/Cents"}
        refunded: {type: integer}
        decline_reason: {type: string, nullable: true}
    Invoice:
      type: object
      properties:
        id: {type: string}
        order_id: {type: string}
        total: {$ref: "#/components/schemas/Cents"}
        issued_on: {type: string, format: date}
    Shipment:
      type: object
      properties:
        id: {type: string}
        order_id: {type: string}
        carrier: {type: string}
        tracking_number: {type: string}
        last_seen: {type: string}
        arrives_on: {type: string, format: date}
