"""From a draft to a finished packet: the team's knowledge is added, and then what each tier of the model gives."""
