"""Each row's own effect of each action: the models that predict it, and an honest test of them."""
