"""Write the index: parse the files that changed, link them, and store the rows."""
