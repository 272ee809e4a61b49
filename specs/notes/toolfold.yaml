# yaml-language-server: $schema=../../schema/map.schema.json
version: 1
spec: openapi.yaml

tools:
  read_notes:
    description: Find notes by their words, or read one by its ID.
    not_for: {write_notes: "adding, editing or archiving a note"}
    returns: notes with their ID, title and text
    actions:
      list: GET /notes
      get: GET /notes/{id}

  write_notes:
    description: Add a note, edit one, or move one to the archive.
    not_for: {read_notes: looking a note up, delete_notes: removing a note for good}
    returns: the note as it now is
    actions:
      create: POST /notes
      update: PATCH /notes/{id}

  delete_notes:
    description: Remove a note for good, so that it cannot be brought back.
    not_for: {write_notes: archiving a note}
    returns: a confirmation
    actions:
      delete: DELETE /notes/{id}
