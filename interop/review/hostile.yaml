# Markup in every place from which text reaches the page.
openapi: 3.1.0
info: {title: "</title><script>document.title = 'run'</script>", version: "1"}
paths:
  '/notes/"><img id=planted src=planted.png>':
    get:
      summary: "&lt;b id=planted&gt;Read a note&lt;/b&gt;"
      tags: ["<b id=planted>"]
      parameters:
        - {in: query, name: kind, required: true, schema: {type: string, enum: ["</pre><b id=planted>", b]}}
