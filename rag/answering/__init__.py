"""From ranked papers to a cited answer."""
