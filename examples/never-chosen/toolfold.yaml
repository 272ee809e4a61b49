version: 1
spec: openapi.yaml
tools:
  read_books:
    description: Find books by title or author, and see what the library has.
    actions:
      search: GET /books
  read_circulation:
    description: Gets circulation data.
    actions:
      get: {operation: GET /circulation, description: Circulation}
