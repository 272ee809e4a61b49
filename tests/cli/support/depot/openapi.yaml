openapi: 3.1.0
info: {title: Depot, version: "1"}
paths:
  /orders:
    get:
      summary: List orders
      parameters:
        - {name: status, in: query, schema: {type: string, enum: [open, shipped, closed]}}
        - {name: page, in: query, schema: {type: integer, minimum: 1}}
        - {name: tags, in: query, schema: {type: array, items: {type: string}}}
    post:
      summary: Place an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sku]
              additionalProperties: true
              properties:
                sku: {type: string}
                note: {type: string}
                due: {type: [string, "null"]}
                count: {type: integer}
                price: {type: number}
                gift: {type: boolean}
                priority: {type: string}
                channel: {type: string}
                address: {anyOf: [$ref: "#/components/schemas/Address", type: "null"]}
  /orders.csv:
    get: {summary: Export orders as CSV}
  /orders.pdf:
    get: {summary: Export orders as PDF}
  /orders/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get: {summary: Get an order}
    delete:
      summary: Delete an order
      parameters:
        - {name: force, in: query, schema: {type: boolean}}
        - {name: tenant, in: query, schema: {type: string}}
  /orders/{id}/refund:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      summary: Refund an order
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [amount], properties: {amount: {type: number}}}
  /customers/{customer_id}/orders:
    get:
      summary: List a customer's orders
      parameters: [{name: customer_id, in: path, required: true, schema: {type: string}}]
  /sites/{site}/bins:
    parameters: [$ref: "#/components/parameters/site"]
    get: {summary: List the bins of a site}
  /sites/{site}/bins/{id}:
    parameters: [$ref: "#/components/parameters/site", $ref: "#/components/parameters/id"]
    get: {summary: Get a bin}
    delete: {summary: Remove a bin}
  /stock.csv:
    get: {summary: Download the stock as CSV}
  /stock.pdf:
    get: {summary: Download the stock as PDF}
  /handovers:
    post:
      summary: Arrange a handover
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - type: object
                  required: [via, locker]
                  properties: {via: {const: locker}, locker: {type: integer}}
                - type: object
                  required: [via, address]
                  properties: {via: {const: courier}, address: {$ref: "#/components/schemas/Address"}}
components:
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    site: {name: site, in: path, required: true, schema: {type: string}}
  schemas:
    Address:
      type: object
      required: [city]
      properties:
        city: {type: string}
        floor: {type: integer}
        forward_to: {$ref: "#/components/schemas/Address"}
