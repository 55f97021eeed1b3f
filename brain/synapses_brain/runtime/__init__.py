"""What is remembered between calls, by every process of this user: replies, and servers to leave alone."""
