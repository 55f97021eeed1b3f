"""Check the code against the project's architecture rules, and edit the file that holds them."""
