"""Prisma's schemas, and the client that is generated from them."""
