"""Where apps meet backends: canvases, pictures and the window loop."""
