"""An outcome that takes time: the rows' spans, their hazards, and scores that undo censoring."""
