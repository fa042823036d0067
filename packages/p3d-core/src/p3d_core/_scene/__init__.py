"""3D shapes, lights and views: the scene graph."""
