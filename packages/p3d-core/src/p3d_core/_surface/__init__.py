"""What covers a surface: colours, textures and materials."""
