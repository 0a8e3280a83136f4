"""From each row's expected outcomes to its action: worth, support, a budget, and the gain that follows."""
