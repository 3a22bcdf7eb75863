extends: existence
message: "'%s' leaves the condition open."
level: warning
ignorecase: true
tokens:
  - if necessary
  - if needed
  - if possible
  - when needed
  - when required
  - as needed
  - as required
  - as appropriate
  - where applicable
  - normally
  - usually
  - typically
  - generally
  - in some cases
  - etc
