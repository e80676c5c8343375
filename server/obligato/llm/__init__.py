"""What an LLM is asked, and how its answers are verified."""
