"""Base classes for the adapters of block-scoped languages. Python scopes by function, and does not use them."""
