"""The small tables: costs, benefits and confusion counts."""
