"""From a plan and counted rows to scores, and on to an answer's rows. One file for each technique."""
