extends: existence
message: "'%s' gives no time."
level: warning
ignorecase: true
tokens:
  - soon
  - promptly
  - quickly
  - rapidly
  - immediately
  - shortly
  - briefly
  - eventually
  - in time
  - in a timely manner
  - without delay
  - as soon as possible
  - for a while
  - periodically
  - regularly
  - frequently
  - often
  - occasionally
  - slowly
  - gradually
