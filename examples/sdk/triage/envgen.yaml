envgen: 1
contract: triage
version: 1.0.0
doc: A bug report, and the decision about who takes it.

targets:
  go: {optional: zero}
  schema: {dialects: [openai, anthropic]}

kinds:
  report:
    doc: A bug as someone met it.
    fields:
      title: string(1..72) -- What goes wrong, in one line.
      file?: string -- Where it happens, if that is known.
      line?: {type: int(1..), go_type: int}
      blocks_release: bool = false
    rules:
      line_needs_file:
        when: line is present
        require: file is present

  verdict:
    doc: Who takes a bug, and how soon.
    fields:
      # A model writes the fields in this order, so it reasons before it decides.
      reasoning: string -- Why this team and this priority.
      team: string -- The team that takes it.
      priority: enum(now, soon, later)
      duplicate_of?: {type: int(1..), go_type: int}
