"""What the other folders need of the operating system: files, downloads, caches and the console."""
