- id: obligato-check
  name: obligato check
  description: Verifies Event-B, UCLID5 and CSP# models.
  language: python
  entry: obligato check
  # An edit can break a file that did not change, so all models are checked.
  args: [.]
  pass_filenames: false
  files: '(?i)(\.(eventb|bumx|bucx|bum|buc|ucl|csp)|obligato\.toml|baseline\.jsonl)$'

- id: obligato-fmt
  name: obligato fmt
  description: Formats Event-B, UCLID5 and CSP# models.
  language: python
  entry: obligato fmt
  files: '(?i)\.(eventb|bumx|bucx|ucl|csp)$'
  require_serial: true
