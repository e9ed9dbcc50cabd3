"""One loader for each file format. Each gives the same sheets."""
