"""From each row's expected outcomes to its action: what actions are worth, who may have them, and a budget."""
