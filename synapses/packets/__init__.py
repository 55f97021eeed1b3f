"""Turn a draft into a finished packet, by adding the team's knowledge and the output of each model tier."""
