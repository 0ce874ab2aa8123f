"""Trees and merges, read through git."""
