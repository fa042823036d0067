"""Speed and memory, as ratios to a peer in the same run: `uv run --group bench python -m benchmarks`."""
