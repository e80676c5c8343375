"""Static checking: from components as written to typed contexts and machines."""
