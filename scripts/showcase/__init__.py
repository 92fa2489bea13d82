"""Makes the sources of the showcase world. `build` runs it."""
