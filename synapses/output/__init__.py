"""The text of replies that are not packets, for every front end."""
