- id: clarifystl-check
  name: clarifystl check
  description: Find vague, ambiguous and conflicting requirements.
  entry: clarifystl check --force-exclude
  language: python
  files: &documents (?i)\.(md|markdown|rst|txt|csv|tsv|sdoc|reqif|reqifz|xlsx|xlsm|docx|pdf)$
  require_serial: true
- id: clarifystl-formulas
  name: clarifystl translate --check
  description: Fail if a stored formula is missing, stale or invalid.
  entry: clarifystl translate --check --force-exclude
  language: python
  files: *documents
  require_serial: true
