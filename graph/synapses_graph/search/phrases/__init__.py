"""Find the texts of the screen and the messages that a task quotes, and the code that holds or shows them."""
