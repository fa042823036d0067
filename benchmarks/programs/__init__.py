"""One scene, written as a user of each engine would write it. Arguments: how many cubes and frames."""
