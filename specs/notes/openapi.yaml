openapi: 3.1.0
info:
  title: Notes
  version: "1.0"
  description: A notebook that runs on your own machine, with `cargo run --example notes_api`.
  license: {name: MIT OR Apache-2.0}
servers:
  - url: http://127.0.0.1:7878

paths:
  /notes:
    get:
      operationId: listNotes
      summary: List notes
      parameters:
        - {name: contains, in: query, description: Only notes whose title or text has these words., schema: {type: string}}
        - {name: archived, in: query, description: List the archive instead., schema: {type: boolean}}
      responses:
        "200":
          description: The notes, oldest first.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Note"}}
    post:
      operationId: createNote
      summary: Create a note
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title]
              properties:
                title: {type: string, minLength: 1}
                text: {type: string}
      responses:
        "201": {$ref: "#/components/responses/Note"}
  /notes/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getNote
      summary: Get a note
      responses:
        "200": {$ref: "#/components/responses/Note"}
    patch:
      operationId: updateNote
      summary: Edit or archive a note
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                title: {type: string, minLength: 1}
                text: {type: string}
                archived: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Note"}
    delete:
      operationId: deleteNote
      summary: Delete a note
      responses:
        "204": {description: The note is gone.}

components:
  responses:
    Note:
      description: The note.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Note"}
  schemas:
    Note:
      type: object
      properties:
        id: {type: integer}
        title: {type: string}
        text: {type: string}
        archived: {type: boolean}
