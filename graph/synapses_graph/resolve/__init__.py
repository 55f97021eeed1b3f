"""The resolver, which is shared by all languages and turns the facts of files into edges."""
