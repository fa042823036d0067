"""TinyMinecraft: an endless world of blocks to walk, dig and build in."""
