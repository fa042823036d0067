"""The stages of views that have physically based surfaces or a panorama. No other view compiles them."""
