# Text that would be code, markup or a keyword if it were not kept as text.
openapi: 3.1.0
info:
  title: "2 \"Quotes\" ''' ``` */ {{ x }} <script> | \\ \n[package] \u202e"
  version: "1\n2"
paths:
  "/self/{type}/\"; fn x(); //\u202e":
    get:
      operationId: self
      summary: "*/ #![no_std] r#\"raw\"# \r\n    indented\n- list\n```\nfn broken(\n```"
      parameters:
        - {name: type, in: path, required: true, schema: {type: string}}
        - {name: "2\"; fn y(); //", in: query, schema: {type: array, items: {}}}
      responses: {"200": {description: OK}}
  /match:
    post:
      operationId: match
      summary: "> quote [link] <b> http://x.example"
      responses: {"200": {description: OK}}
  /2fa/日本語:
    delete:
      summary: "1. first\t\u0000"
      responses: {"200": {description: OK}}
