"""What runs in the worker processes. No Qt; the heavy parts of the engine load only there."""
