"""Architecture decision records: Markdown files in whatever form the repository has them."""
