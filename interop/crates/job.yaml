
# Added to the notes map, for the hooks to meet the steps of a job.
on_demand:
  copy_note:
    inputs: {note: {type: integer}, title: {type: string}}
    steps:
      old: {operation: "GET /notes/{id}", with: {id: $inputs.note}}
      copy: {operation: POST /notes, with: {title: $inputs.title, text: $steps.old}}
      archive: {operation: "PATCH /notes/{id}", with: {id: $inputs.note, archived: true}}
    result: "[$steps.old, $steps.copy.title, $steps.copy.text, $steps.archive.text]"
