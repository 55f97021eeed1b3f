"""The frameworks of Rust."""
