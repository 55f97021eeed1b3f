"""SQL: the tables and columns that statements declare and use."""
