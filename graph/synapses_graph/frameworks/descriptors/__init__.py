"""Files that describe code and data to a framework, such as entry points, mappers and schemas."""
