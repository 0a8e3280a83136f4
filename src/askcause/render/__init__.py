"""Text, pictures and pages, made from a result. Nothing here estimates anything."""
