- id: synapses
  name: Synapses index and rules
  description: Brings the code graph up to date, and fails a commit that breaks a rule. It stages nothing.
  entry: synapses hook run
  language: python
  pass_filenames: false
  always_run: true
  verbose: true  # Or a warning of claims is hidden, as the hook passes.
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
