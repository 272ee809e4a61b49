openapi: 3.1.0
info: {title: Desk, version: "1"}
paths:
  /projects/{project}/labels:
    get:
      summary: List labels
      parameters: [{name: page, in: query, schema: {type: integer}}]
      responses:
        "200":
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Label"}}
  /projects/{project}/tickets:
    post:
      summary: Create a ticket
      requestBody: {$ref: "#/components/requestBodies/ticket"}
  /projects/{project}/tickets/{id}:
    get:
      summary: Get a ticket
      responses:
        "200":
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
    put:
      summary: Update a ticket
      requestBody: {$ref: "#/components/requestBodies/ticket"}
  /files/{name}:
    get:
      summary: Get a file
      parameters: [{name: ref, in: query, description: A branch or a tag., schema: {type: string}}]
      responses:
        "200":
          content:
            application/json:
              schema:
                properties: {sha: {type: string}, content: {type: string}, encoding: {type: string}}
    put:
      summary: Update a file
      requestBody:
        content:
          application/json:
            schema:
              required: [sha, content]
              properties:
                sha: {type: string}
                content: {type: string, description: It must be base64 encoded.}
                signer: {type: string, description: A base64 encoded public key.}
                branch: {type: string}
                checksum: {type: string, format: byte}
                sealed: {type: string, format: byte, description: The encrypted value.}
                preview: {type: string, description: A URL or base64 encoded data.}
components:
  requestBodies:
    ticket:
      content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
  schemas:
    Label: {properties: {id: {type: integer}, name: {type: string}}}
    Ticket:
      required: [title, state]
      properties:
        id: {type: integer, readOnly: true}
        title: {type: string}
        state: {type: string}
        labels: {type: array, description: Label ids, items: {type: integer}}
        rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
        place:
          type: object
          required: [room, floor]
          properties:
            room: {type: string}
            floor: {type: integer}
            checked: {type: string, readOnly: true}
    Rule: {type: object, properties: {label: {type: integer}, script: {type: string}}}
