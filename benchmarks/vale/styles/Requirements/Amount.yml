extends: existence
message: "'%s' gives no number."
level: warning
ignorecase: true
tokens:
  - high
  - low
  - excessive
  - sufficient
  - adequate
  - acceptable
  - reasonable
  - significant
  - significantly
  - slightly
  - approximately
  - roughly
  - close to
  - near
  - minimal
  - large
  - small
  - fast
  - slow
  - too (?:hot|cold|long|much|many)
