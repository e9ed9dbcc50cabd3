"""A plan and its files to a Study: parse, calculate, join and check. It infers nothing."""
