"""Join the rows of all files into routes and edges. The result depends on the rows and the list of files alone."""
