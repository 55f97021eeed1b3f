"""Keep the team's knowledge (rules, ADRs, episodes and phases), and find what is relevant to a packet."""
