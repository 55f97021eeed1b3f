"""What any script may declare for Vue: components, mixins, Pinia's stores and globals."""
