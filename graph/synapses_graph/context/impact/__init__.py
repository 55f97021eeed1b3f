"""What a change reaches: the symbols that a diff touches, the calls that it breaks, and the tests to run."""
