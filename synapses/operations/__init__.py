"""Each module here declares the operations of one command, and has that command's name.

The command's options, the MCP tools' schemas and the reference pages derive from these declarations (see `base`).
"""
