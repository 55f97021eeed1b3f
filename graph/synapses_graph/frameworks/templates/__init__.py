"""The template languages, and the forms and links in HTML."""
