"""Event-B: from text or Rodin XML to proof obligations, verdicts and fixes."""
