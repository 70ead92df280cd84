"""The measurements of quality that the docs quote. Each prints Markdown tables."""
