# A little of everything that the reader knows, for tests and the fuzzer to damage.
openapi: 3.0.3
info: {title: Sound, version: 1.10}
servers:
  - url: https://{region}.shop.example/v1
    variables: {region: {default: eu}}
security: [{key: []}, {app: [write]}]
paths:
  /orders:
    parameters:
      - $ref: '#/components/parameters/Trace'
    get:
      operationId: listOrders
      tags: [orders]
      parameters:
        - {name: state, in: query, style: pipeDelimited, schema: {type: array, items: {type: string, enum: [on, off]}}}
        - {name: filter, in: query, content: {application/json: {schema: {$ref: '#/components/schemas/Line'}}}}
        - {name: limit, in: cookie, schema: {type: integer, minimum: 0, exclusiveMinimum: true, default: 5}}
      responses:
        200: &orders
          content: {application/json: {schema: {items: {$ref: '#/components/schemas/Order'}}}}
    post:
      summary: Create an order
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}
      responses: {201: {<<: *orders}}
  /orders/{id}/receipts:
    post:
      parameters: [{name: id, in: path, required: true, schema: {type: string, pattern: '^\d+$'}}]
      requestBody:
        content:
          multipart/form-data:
            schema: {properties: {scan: {type: string, format: binary}, line: {$ref: '#/components/schemas/Line'}}}
            encoding: {scan: {contentType: image/png}}
  /files/{+path}:
    put:
      deprecated: true
      parameters: [{name: path, in: path, required: true}]
      requestBody: {content: {application/octet-stream: {}}}
components:
  parameters:
    Trace: {name: X-Trace, in: header, description: Follows one request.}
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
    app: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token}}}
  schemas:
    Order:
      allOf:
        - required: [id, lines]
          properties:
            id: {type: integer, readOnly: true}
            lines: {type: array, minItems: 1, items: {$ref: '#/components/schemas/Line'}}
        - oneOf:
            - {required: [street], properties: {via: {const: courier}, street: {type: string}}}
            - {properties: {via: {const: locker}}, additionalProperties: {type: number}}
    Line:
      type: object
      nullable: true
      properties:
        part: {$ref: '#/components/schemas/Line'}
        count: {type: number, multipleOf: 0.5, not: {enum: [13]}}
