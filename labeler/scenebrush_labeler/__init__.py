"""The Scenebrush application: its command line and its window."""
