"""The table of scored cases."""
