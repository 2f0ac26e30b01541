"""Who spoke when, and what each voice is like."""
