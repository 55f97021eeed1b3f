"""One resolver for all languages: facts in, edges out."""
