"""Setting and shifting several variables at once: a modified treatment policy."""
