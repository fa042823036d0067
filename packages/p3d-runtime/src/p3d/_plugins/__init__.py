"""Finding, choosing and starting backends, and filling in their optional parts."""
