"""The memory file formats: parse, resolve and edit. Text in, text out."""
