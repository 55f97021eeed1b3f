"""The frameworks of TypeScript and JavaScript."""
