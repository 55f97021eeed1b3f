"""Answer a question by letting a model look around the project, one checked step at a time."""
