"""The frameworks of Ruby."""
