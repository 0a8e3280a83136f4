"""From a plan and counted rows to scores, and from scores to an answer's rows. One file for each technique."""
