"""The one road from rows to labels: a recipe, and its steps."""
