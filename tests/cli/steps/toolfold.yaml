version: 1
spec: openapi.yaml
tools:
  read_tickets:
    actions:
      list: GET /tickets
      get_note: GET /tickets/{id}/notes/{note}
      await_closing:
        inputs: {ticket: {type: integer}}
        steps:
          ticket: {operation: "GET /tickets/{id}", with: {id: $inputs.ticket}, until: .state == "closed"}
  write_notes:
    actions:
      add: {operation: "POST /tickets/{id}/notes", arguments: {author: {pin: desk}}}
  write_tickets:
    actions:
      close_with_note:
        description: Add a last note to a ticket and close it.
        inputs:
          ticket: {type: integer}
          text: {type: string}
          close: {type: boolean, default: true}
        steps:
          note:
            operation: POST /tickets/{id}/notes
            with: {id: $inputs.ticket, text: $inputs.text, tags: [$5, $inputs.ticket]}
          close:
            operation: POST /tickets/{id}/state
            if: $inputs.close
            with: {id: $inputs.ticket, state: closed}
on_demand:
  close_all:
    description: Close every open ticket.
    steps:
      all: {operation: GET /tickets, all_pages: true}
      close:
        operation: POST /tickets/{id}/state
        for_each: $steps.all[]
        if: $item.state == "open"
        with: {id: $item.id, state: closed}
    result: $steps.close | map(.id)
