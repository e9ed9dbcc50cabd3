"""Study -> Analysis. Pure: no input or output, no wording, no rounding."""
