openapi: 3.1.0
info: {title: Library, version: "1"}
servers: [{url: https://library.example}]
paths:
  /books:
    get:
      summary: Search the catalogue
      description: Finds books by title or author.
      parameters:
        - {name: query, in: query, required: true, schema: {type: string}}
  /circulation:
    get:
      summary: List borrowed books
      description: Shows the books that a member has on loan, when each is due back, and which are overdue.
      parameters:
        - {name: card, in: query, required: true, schema: {type: string}}
