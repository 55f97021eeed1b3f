"""What the team knows: rules, ADRs, episodes and phases, and how they reach a packet."""
