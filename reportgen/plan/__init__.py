"""What proposing and loading share: the settings as stated, their values, and the cells that they point at."""
