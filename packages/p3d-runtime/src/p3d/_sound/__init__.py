"""Sound outside the core: decoding, the device, and following the speakers of a program through time."""
