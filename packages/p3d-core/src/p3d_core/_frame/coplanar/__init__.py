"""Depth layers: of faces that overlap in one plane, the later in the list goes in a higher layer."""
