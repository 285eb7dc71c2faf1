# Findings span files, and deleted files are never passed, so the hook judges the whole repository every time.
- id: fencelint
  name: fencelint
  description: Check what coding agents can do in this repository
  entry: fencelint check --tracked
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
