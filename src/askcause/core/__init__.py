"""What every layer uses: errors, warnings, types, wording, progress, safe writing and the plot style."""
