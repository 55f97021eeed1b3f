"""The settings: where they are read from, what each key means, and who may set it."""
