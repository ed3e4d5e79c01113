"""The canvas. Edits change only the definitions, and the scene follows them."""
