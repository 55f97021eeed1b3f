- id: synapses
  name: Refresh the Synapses index
  description: Brings the code graph up to date. It stages nothing and never fails a commit.
  entry: synapses hook run
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
