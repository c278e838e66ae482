"""The `scenebrush` command."""
