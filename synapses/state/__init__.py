"""The state database holds what users store outside files, such as episodes and claims. It is never rebuilt."""
