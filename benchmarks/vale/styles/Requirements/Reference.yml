extends: existence
message: "'%s' may be read in two ways."
level: warning
ignorecase: true
tokens:
  - it
  - its
  - they
  - them
  - their
  - the former
  - the latter
  - and/or
