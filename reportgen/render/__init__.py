"""Report -> bytes. Shows the working that the engine hands over."""
