"""Turn a draft into the Markdown and JSON of a packet, within its token budget."""
