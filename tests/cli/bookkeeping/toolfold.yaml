version: 1
spec: openapi.yaml
tools:
  read:
    actions:
      labels: GET /projects/{project}/labels
      ticket: GET /projects/{project}/tickets/{id}
      file: {operation: "GET /files/{name}", decode: [content]}
  write:
    arguments:
      labels: {lookup: {operation: "GET /projects/{project}/labels"}}
      rules.label: {lookup: {operation: "GET /projects/{project}/labels"}}
      rules.script: {encode: base64}
    actions:
      create: POST /projects/{project}/tickets
      update:
        operation: PUT /projects/{project}/tickets/{id}
        merge: GET /projects/{project}/tickets/{id}
      save:
        operation: PUT /files/{name}
        merge: {operation: "GET /files/{name}", with: {ref: $inputs.branch}}
        convergent: false
        arguments: {content: {encode: base64}}
