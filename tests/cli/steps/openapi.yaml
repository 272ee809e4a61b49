openapi: 3.1.0
info: {title: Desk, version: "1"}
servers: [{url: "http://127.0.0.1:9"}]
paths:
  /tickets:
    get:
      summary: List tickets
      parameters: [{name: page, in: query, schema: {type: integer}}]
  /tickets/{id}:
    get:
      summary: Get a ticket
      responses:
        "200":
          description: The ticket
          content:
            application/json:
              schema: {type: object, properties: {id: {type: integer}, state: {type: string}}}
  /tickets/{id}/notes:
    post:
      operationId: addNote
      summary: Add a note
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties: {text: {type: string}, author: {type: string}, tags: {type: array}}
  /tickets/{id}/notes/{note}:
    get: {summary: Get a note}
  /tickets/{id}/state:
    post:
      summary: Set the state of a ticket
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [state], properties: {state: {enum: [open, closed]}}}
