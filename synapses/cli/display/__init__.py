"""Replies as a person sees them at a terminal. All text goes in as `Text`, so none of it is read as rich's markup."""
