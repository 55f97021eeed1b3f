"""Words in, ranked symbols out."""
