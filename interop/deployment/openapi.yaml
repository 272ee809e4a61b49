openapi: 3.0.3
info: {title: Till, version: "1"}
servers: [{url: "http://127.0.0.1:9"}]
security: [{bearer: []}]
paths:
  /charges:
    get:
      summary: List charges
      responses: {"200": {description: The charges}}
    post:
      summary: Charge a card
      requestBody: {$ref: "#/components/requestBodies/Amount"}
      responses: {"201": {description: The charge}}
  /charges/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      summary: Get a charge
      responses: {"200": {description: The charge}}
    delete:
      summary: Void a charge
      responses: {"204": {description: Voided}}
  /payouts:
    post:
      summary: Pay out
      parameters: [{name: Idempotency-Key, in: header, schema: {type: string}}]
      requestBody: {$ref: "#/components/requestBodies/Amount"}
      responses: {"201": {description: The payout}}
  /tabs/{tab}:
    patch:
      summary: Update a tab
      parameters: [{name: tab, in: path, required: true, schema: {type: integer}}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {state: {type: string}, increment: {type: integer}}
      responses: {"200": {description: The tab}}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
  requestBodies:
    Amount:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [amount]
            properties: {amount: {type: integer}}
