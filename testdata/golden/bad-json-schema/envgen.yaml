{"type": "object", "properties": {"summary": {"type": "string"}}}
