"""What the OpenGL and WebGL backends share: one set of GLSL, the uniform layout and instance packing."""
