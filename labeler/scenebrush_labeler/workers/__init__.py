"""What runs in the two worker processes. No Qt; the heavy parts of the engine load only there."""
