"""What runs inside a built program, on a player's computer."""
