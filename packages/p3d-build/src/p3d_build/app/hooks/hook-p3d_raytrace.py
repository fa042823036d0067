"""The denoiser is as large as all the rest, so p3d's hook adds it only to a game that asks for it."""

excludedimports = ["pyoidn"]
