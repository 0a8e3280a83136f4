"""Each row's own effect: the models that predict it, and an honest test of their ranking."""
