"""Format the replies that are not packets, for every front end."""
